reader_sources += files(
  'accumulator.cpp',
  'distinct_values.cpp',
  'exact_sum.cpp',
  'extremes.cpp',
  'group_rows.cpp',
  'group_table.cpp',
  'join_table.cpp',
  'pipeline.cpp',
  'sums.cpp',
  'value_ids.cpp',
  'word_ids.cpp',
)
small_reader_sources += files(
  'aggregation.cpp',
  'footer_answers.cpp',
  'grouping_scan.cpp',
  'stored_times.cpp',
)
