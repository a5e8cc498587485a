ext_sources += files(
  'arguments.cpp',
  'file_table.cpp',
  'hfile_cursor.cpp',
  'hfile_module.cpp',
  'options.cpp',
  'parquet_cursor.cpp',
  'parquet_module.cpp',
)
