reader_sources += files(
  'column_source.cpp',
  'column_summary.cpp',
  'columns.cpp',
  'dataset.cpp',
  'folder_source.cpp',
  'glob.cpp',
  'incomplete_files.cpp',
  'listing.cpp',
  'partitions.cpp',
  'path_resolver.cpp',
  'table_options.cpp',
)
