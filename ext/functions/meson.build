ext_sources += files(
  'connection_functions.cpp',
  'metadata_functions.cpp',
  'scalar_function.cpp',
  'table_function.cpp',
)
