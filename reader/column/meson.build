reader_sources += files(
  'chunk.cpp',
  'column_reader.cpp',
  'dictionary.cpp',
  'flat_reader.cpp',
  'page.cpp',
  'page_decoder.cpp',
  'page_directory.cpp',
  'parquet_file.cpp',
)
