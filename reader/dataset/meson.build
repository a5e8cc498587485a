reader_sources += files(
  'column_summary.cpp',
  'columns.cpp',
  'dataset.cpp',
  'folder_source.cpp',
  'glob.cpp',
  'listing.cpp',
  'partitions.cpp',
  'path_resolver.cpp',
)
