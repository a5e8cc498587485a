ext_sources += files(
  'connection_functions.cpp',
  'metadata_functions.cpp',
  'table_function.cpp',
)
