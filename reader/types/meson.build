reader_sources += files(
  'conversion.cpp',
  'decimal.cpp',
  'declared_type.cpp',
  'json_syntax.cpp',
  'leaf_type.cpp',
  'mapping.cpp',
  'mapping_order.cpp',
  'number_text.cpp',
  'schema.cpp',
  'temporal.cpp',
  'temporal_parser.cpp',
  'uuid.cpp',
)
