reader_sources += files(
  'column_names.cpp',
  'columns.cpp',
  'dataset.cpp',
  'folder_source.cpp',
  'glob.cpp',
  'listing.cpp',
  'partitions.cpp',
  'path_resolver.cpp',
)
small_reader_sources += files(
  'column_summary.cpp',
  'incomplete_files.cpp',
  'lake_files.cpp',
  'lake_source.cpp',
  'table_options.cpp',
)
