sqlite = dependency('sqlite3', version: '>=3.40')
sqlite_headers = sqlite.partial_dependency(compile_args: true, includes: true)

ext_sources = files('entry.cpp')
small_ext_sources = []
subdir('host')
subdir('planning')
subdir('tables')
subdir('functions')
subdir('view')

ext_settings = {
  'cpp_args': [
    '-DSQLITE_PARQUET_VERSION="@0@"'.format(meson.project_version()),
    # Every extension has this pointer, and two that are linked statically must not share it.
    '-Dsqlite3_api=sqlite_parquet_api',
  ],
  'include_directories': root,
  'implicit_include_directories': false,
  'dependencies': sqlite_headers,
  'gnu_symbol_visibility': 'inlineshidden',
  'pic': true,
}

small_ext_objects = static_library(
  'small_ext_objects',
  small_ext_sources,
  override_options: optimise_for_size,
  kwargs: ext_settings,
)
ext_objects = static_library(
  'ext_objects',
  ext_sources,
  objects: small_ext_objects.extract_all_objects(recursive: false),
  kwargs: ext_settings,
)

module_link_args = cpp.get_supported_link_arguments(
  '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  '-Wl,--gc-sections',
)
if self_contained
  module_link_args += ['-static-libstdc++', '-static-libgcc', '-Wl,--no-undefined']
endif
