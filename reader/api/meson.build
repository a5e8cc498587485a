reader_sources += files(
  'hfile_cursor.cpp',
  'reader.cpp',
  'writer.cpp',
)
