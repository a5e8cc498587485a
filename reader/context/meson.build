reader_sources += files(
  'context.cpp',
)
