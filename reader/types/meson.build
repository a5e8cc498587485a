reader_sources += files(
  'decimal.cpp',
  'leaf_type.cpp',
  'mapping.cpp',
  'schema.cpp',
  'temporal.cpp',
)
