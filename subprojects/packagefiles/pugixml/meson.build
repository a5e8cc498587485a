project('pugixml', 'cpp', version: '1.14')
add_project_arguments('-w', '-ffunction-sections', '-fdata-sections', language: 'cpp')

omitted = ['-DPUGIXML_NO_XPATH', '-DPUGIXML_NO_STL']
pugixml = static_library(
  'pugixml',
  'src/pugixml.cpp',
  cpp_args: omitted,
  override_options: ['unity=off', 'optimization=s'],
  gnu_symbol_visibility: 'hidden',
)
dep = declare_dependency(
  include_directories: include_directories('src', is_system: true),
  compile_args: omitted,
  link_with: pugixml,
)
