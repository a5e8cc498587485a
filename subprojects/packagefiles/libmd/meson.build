project('libmd', 'c', version: '1.1.0')
add_project_arguments('-w', '-ffunction-sections', '-fdata-sections', language: 'c')

configure_file(output: 'config.h', configuration: {'SHA2_SMALL': true})
headers = include_directories('include', is_system: true)
md = static_library(
  'md',
  'src/sha2.c',
  include_directories: headers,
  override_options: ['unity=off', 'optimization=s'],
  gnu_symbol_visibility: 'hidden',
)
dep = declare_dependency(include_directories: headers, link_with: md)
