reader_sources += files(
  'confinement.cpp',
  'file.cpp',
  'hint_window.cpp',
  'output_posix.cpp',
  'path.cpp',
  'posix_files.cpp',
  'posix_system.cpp',
  'url.cpp',
)
