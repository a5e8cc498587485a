ext_sources += files(
  'interrupt_watch.cpp',
  'running_statements.cpp',
  'sqlite.cpp',
)
small_ext_sources += files(
  'connection.cpp',
  'dialect.cpp',
  'permissions.cpp',
  'spill_file.cpp',
  'table_registry.cpp',
  'tokens.cpp',
)
