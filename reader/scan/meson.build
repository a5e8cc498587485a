reader_sources += files(
  'group_columns.cpp',
  'group_filter.cpp',
  'group_scan.cpp',
  'lazy_table.cpp',
  'read_ahead.cpp',
  'scan.cpp',
  'scan_plan.cpp',
  'scan_request.cpp',
  'slice_task.cpp',
  'slicer.cpp',
  'snapshot.cpp',
  'table.cpp',
)
