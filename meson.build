project(
  'sqlite-parquet',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2'],
)

cpp = meson.get_compiler('cpp')
root = include_directories('.')
self_contained = get_option('self_contained')

add_project_arguments(
  cpp.get_supported_arguments(
    '-Wshadow',
    '-Wconversion',
    # ALP's values are exact only if each multiplication rounds.
    '-ffp-contract=off',
    '-ffunction-sections',
    '-fdata-sections',
  ),
  language: 'cpp',
)

subdir('reader')
subdir('ext')

# Defined here so that it is built as build/parquet.so.
module = shared_module(
  'parquet',
  name_prefix: '',
  link_whole: ext_objects,
  link_with: reader_objects,
  dependencies: reader_dependencies,
  link_args: module_link_args,
  link_depends: 'ext/exports.map',
  install: true,
  install_dir: module_install_dir,
)
