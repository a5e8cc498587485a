project('rapidjson', version: '1.1.0')

dep = declare_dependency(include_directories: include_directories('include', is_system: true))
