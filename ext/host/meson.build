ext_sources += files(
  'connection.cpp',
  'dialect.cpp',
  'interrupt_watch.cpp',
  'permissions.cpp',
  'running_statements.cpp',
  'sqlite.cpp',
  'table_registry.cpp',
)
