test(
  'copy kernels',
  executable(
    'copy_kernels',
    'boxes.c',
    'check.c',
    'guarded.c',
    'tiers.c',
    'trapezoids.c',
    include_directories: [internal_include, tests_include],
    dependencies: [mdlayout_static_dep, criterion_dep],
  ),
  timeout: 600,
)
