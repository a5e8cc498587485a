reader_sources += files(
  'deletion_vector.cpp',
  'document/avro.cpp',
  'document/avro_schema.cpp',
  'document/datum.cpp',
  'document/json.cpp',
  'lake_format.cpp',
)
