ext_sources += files(
  'comparison.cpp',
  'parquet_planner.cpp',
  'pattern.cpp',
  'plan.cpp',
)
