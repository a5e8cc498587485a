sqlite = dependency('sqlite3', version: '>=3.40')
sqlite_headers = sqlite.partial_dependency(compile_args: true, includes: true)

ext_sources = files('entry.cpp')
subdir('host')
subdir('planning')
subdir('tables')
subdir('functions')

ext_objects = static_library(
  'ext_objects',
  ext_sources,
  cpp_args: [
    '-DSQLITE_PARQUET_VERSION="@0@"'.format(meson.project_version()),
    # Every extension has this pointer, and two that are linked statically must not share it.
    '-Dsqlite3_api=sqlite_parquet_api',
  ],
  include_directories: root,
  implicit_include_directories: false,
  dependencies: sqlite_headers,
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)

module_link_args = cpp.get_supported_link_arguments(
  '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  '-Wl,--gc-sections',
)
if self_contained
  module_link_args += ['-static-libstdc++', '-static-libgcc', '-Wl,--no-undefined']
endif
