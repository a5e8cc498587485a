ext_sources += files(
  'chunk_rows.cpp',
  'connection_functions.cpp',
  'foreign_functions.cpp',
  'history_rows.cpp',
  'metadata_functions.cpp',
  'scalar_function.cpp',
  'source_query.cpp',
  'table_function.cpp',
  'write_function.cpp',
)
