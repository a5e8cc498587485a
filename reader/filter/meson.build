reader_sources += files(
  'bloom_pruning.cpp',
  'kernels.cpp',
  'kernels_avx2.cpp',
  'matcher.cpp',
  'page_zones.cpp',
  'predicate.cpp',
  'stored_intervals.cpp',
  'trust.cpp',
  'value_set.cpp',
  'writer_faults.cpp',
  'zone_map.cpp',
)
