criterion_dep = declare_dependency(
  link_with: static_library('runner', 'runner.c'),
  include_directories: include_directories('.'),
)
