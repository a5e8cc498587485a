reader_sources += files(
  'block.cpp',
  'cursor.cpp',
  'hfile.cpp',
  'trailer.cpp',
)
