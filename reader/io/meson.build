reader_sources += files(
  'confinement.cpp',
  'file.cpp',
  'path.cpp',
  'posix_files.cpp',
  'posix_system.cpp',
)
