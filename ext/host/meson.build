ext_sources += files(
  'connection.cpp',
  'dialect.cpp',
  'interrupt_watch.cpp',
  'permissions.cpp',
  'running_statements.cpp',
  'spill_file.cpp',
  'sqlite.cpp',
  'table_registry.cpp',
)
