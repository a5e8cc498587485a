reader_sources += files(
  'json_reader.cpp',
  'json_writer.cpp',
  'leaf_cursor.cpp',
  'shape.cpp',
  'variant.cpp',
)
