reader_sources += files(
  'bounds.cpp',
  'chunk_encoder.cpp',
  'dictionary_builder.cpp',
  'metadata.cpp',
  'rle_encoder.cpp',
  'stored_column.cpp',
)

configure_file(
  output: 'version.h',
  configuration: {'SQLITE_PARQUET_VERSION': '"@0@"'.format(meson.project_version())},
)
