project('lz4', 'c', version: '1.10.0')
add_project_arguments('-w', '-ffunction-sections', '-fdata-sections', language: 'c')

lz4 = static_library(
  'lz4',
  files('lib/lz4.c', 'lib/lz4frame.c', 'lib/lz4hc.c', 'lib/xxhash.c'),
  c_args: ['-DLZ4LIB_VISIBILITY=', '-DLZ4FLIB_VISIBILITY=', '-DXXH_NAMESPACE=LZ4_'],
  override_options: ['unity=off', 'optimization=2'],
  gnu_symbol_visibility: 'hidden',
)
dep = declare_dependency(
  # The folder's xxhash.h is an old copy, and must not hide the real one.
  compile_args: ['-idirafter', meson.current_source_dir() / 'lib'],
  link_with: lz4,
)
