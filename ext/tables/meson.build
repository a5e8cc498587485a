ext_sources += files(
  'arguments.cpp',
  'declaration.cpp',
  'file_table.cpp',
  'hfile_cursor.cpp',
  'hfile_module.cpp',
  'hints.cpp',
  'options.cpp',
  'parquet_cursor.cpp',
  'parquet_module.cpp',
  'parquet_table.cpp',
  'stored_choices.cpp',
)
