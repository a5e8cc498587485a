project('curl', version: '8.14.1')

# Only the headers: the library itself is loaded at the first URL.
dep = declare_dependency(include_directories: include_directories('include', is_system: true))
