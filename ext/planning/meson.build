ext_sources += files(
  'comparison.cpp',
  'cost_model.cpp',
  'parquet_planner.cpp',
  'pattern.cpp',
  'plan.cpp',
)
