ext_sources += files(
  'file_table.cpp',
  'hfile_cursor.cpp',
  'hfile_module.cpp',
  'options.cpp',
  'parquet_cursor.cpp',
  'parquet_module.cpp',
)
