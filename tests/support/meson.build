# Oracles and generators. They need no Criterion, so the fuzzers share them. A program that uses
# them picks its own copy of the library.
support_lib = static_library(
  'support',
  'audit.c',
  'convert_oracle.c',
  'copy_check.c',
  'generate.c',
  'halves.c',
  'listed.c',
  'make.c',
  'oracle.c',
  'view_chain.c',
  include_directories: [internal_include, tests_include],
  dependencies: system_deps,
)
support_dep = declare_dependency(link_with: support_lib, include_directories: tests_include)

heap_dep = declare_dependency(
  sources: 'heap.c',
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=free,--wrap=pthread_create',
)
