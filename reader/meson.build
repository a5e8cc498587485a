# Linked in, the codecs cannot be displaced by whichever builds of them the host has loaded.
# Meson falls back to a shared library where there is no archive.
static_codecs = self_contained or get_option('static_codecs')
codec_names = ['libzstd', 'snappy', 'libdeflate', 'liblz4', 'libbrotlienc', 'libbrotlidec', 'libxxhash']
codecs = []
foreach name : codec_names
  codecs += dependency(name, static: static_codecs)
endforeach
reader_dependencies = codecs + dependency('threads') + dependency('RapidJSON', include_type: 'system')

# For S3's signatures and listings. libcurl is loaded at the first URL, so only its headers count.
s3_library_names = ['libmd', 'pugixml']
foreach name : s3_library_names
  reader_dependencies += dependency(name, static: static_codecs)
endforeach
reader_dependencies += [dependency('libcurl').partial_dependency(compile_args: true), dependency('dl')]

# A folder includes only those before it. A test reads this list, and keeps it so.
reader_sources = []
small_reader_sources = []
subdir('base')
subdir('io')
subdir('remote')
subdir('context')
subdir('codec')
subdir('format')
subdir('encoding')
subdir('types')
subdir('column')
subdir('nested')
subdir('filter')
subdir('scan')
subdir('lake')
subdir('dataset')
subdir('write')
subdir('access')
subdir('compute')
subdir('aggregate')
subdir('hfile')
subdir('api')

reader_settings = {
  'include_directories': root,
  'implicit_include_directories': false,
  'dependencies': reader_dependencies,
  'gnu_symbol_visibility': 'inlineshidden',
  'pic': true,
}

# Code that runs once for each query or batch is better small than fast.
optimise_for_size = get_option('optimization') == '3' ? ['optimization=s'] : []
small_reader_objects = static_library(
  'small_reader_objects',
  small_reader_sources,
  override_options: optimise_for_size,
  kwargs: reader_settings,
)
reader_objects = static_library(
  'reader_objects',
  reader_sources,
  objects: small_reader_objects.extract_all_objects(recursive: false),
  kwargs: reader_settings,
)
