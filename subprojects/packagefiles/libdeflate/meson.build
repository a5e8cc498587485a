project('libdeflate', 'c', version: '1.23')
add_project_arguments('-w', '-ffunction-sections', '-fdata-sections', language: 'c')

sources = files(
  'lib/adler32.c',
  'lib/arm/cpu_features.c',
  'lib/crc32.c',
  'lib/deflate_compress.c',
  'lib/deflate_decompress.c',
  'lib/gzip_compress.c',
  'lib/gzip_decompress.c',
  'lib/utils.c',
  'lib/x86/cpu_features.c',
  'lib/zlib_decompress.c',
)
deflate = static_library(
  'deflate',
  sources,
  # Its functions would be exported from the module.
  c_args: '-Dvisibility(kind)=',
  override_options: ['unity=off', 'optimization=2'],
  gnu_symbol_visibility: 'hidden',
)
dep = declare_dependency(
  include_directories: include_directories('.', is_system: true),
  link_with: deflate,
)
