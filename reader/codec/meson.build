reader_sources += files(
  'codec.cpp',
  'compressor.cpp',
  'crc32c.cpp',
  'unsized.cpp',
)
