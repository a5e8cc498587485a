ext_sources += files(
  'connection.cpp',
  'sqlite.cpp',
  'write_watch.cpp',
)
