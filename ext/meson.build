sqlite = dependency('sqlite3', version: '>=3.40')
sqlite_headers = sqlite.partial_dependency(compile_args: true, includes: true)

ext_objects = static_library(
  'ext_objects',
  files(
    'comparison.cpp',
    'connection.cpp',
    'connection_functions.cpp',
    'entry.cpp',
    'file_table.cpp',
    'hfile_cursor.cpp',
    'hfile_module.cpp',
    'metadata_functions.cpp',
    'options.cpp',
    'parquet_cursor.cpp',
    'parquet_module.cpp',
    'parquet_planner.cpp',
    'pattern.cpp',
    'plan.cpp',
    'sqlite.cpp',
    'table_function.cpp',
    'write_watch.cpp',
  ),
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
