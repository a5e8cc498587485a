reader_sources += files(
  'context.cpp',
  'memory_budget.cpp',
)
