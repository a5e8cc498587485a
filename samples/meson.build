executable(
  'read_rows',
  'read_rows.cpp',
  include_directories: include_directories('../reader/api'),
  dependencies: reader_dependencies,
  link_with: reader_objects,
  build_by_default: false,
)
