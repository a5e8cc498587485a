reader_sources += files(
  'confinement.cpp',
  'file.cpp',
  'posix.cpp',
)
