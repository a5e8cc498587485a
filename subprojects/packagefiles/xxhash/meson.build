project('xxhash', 'c', version: '0.8.3')
add_project_arguments('-w', '-ffunction-sections', '-fdata-sections', language: 'c')

xxhash = static_library(
  'xxhash',
  'xxhash.c',
  override_options: ['unity=off'],
  gnu_symbol_visibility: 'hidden',
)
dep = declare_dependency(
  include_directories: include_directories('.', is_system: true),
  link_with: xxhash,
)
