reader_sources += files(
  'confinement.cpp',
  'file.cpp',
  'hint_window.cpp',
  'path.cpp',
  'posix_files.cpp',
  'posix_system.cpp',
  'url.cpp',
)
