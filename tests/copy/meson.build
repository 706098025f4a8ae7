test(
  'copy kernels',
  executable(
    'copy_kernels',
    'guarded.c',
    'strategies.c',
    include_directories: [internal_include, tests_include],
    dependencies: [mdlayout_static_dep, criterion_dep],
  ),
  timeout: 600,
)
