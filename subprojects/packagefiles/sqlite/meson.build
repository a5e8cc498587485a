project('sqlite', 'c', version: '3.46.1')
add_project_arguments('-w', '-ffunction-sections', '-fdata-sections', language: 'c')

# The module needs only the headers. The library is for the unit tests.
sqlite = static_library(
  'sqlite3',
  'sqlite3.c',
  c_args: '-DSQLITE_ENABLE_MATH_FUNCTIONS',
  build_by_default: false,
  override_options: ['unity=off', 'optimization=0'],
  gnu_symbol_visibility: 'hidden',
)
dep = declare_dependency(
  include_directories: include_directories('.', is_system: true),
  link_with: sqlite,
)
