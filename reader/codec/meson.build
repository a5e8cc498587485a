reader_sources += files(
  'codec.cpp',
  'crc32c.cpp',
  'unsized.cpp',
)
