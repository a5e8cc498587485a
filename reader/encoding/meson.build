reader_sources += files(
  'alp.cpp',
  'bit_unpack.cpp',
  'byte_stream_split.cpp',
  'decoder.cpp',
  'delta.cpp',
  'plain.cpp',
  'rle.cpp',
)
