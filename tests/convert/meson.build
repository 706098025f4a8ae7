test(
  'conversions',
  executable(
    'conversions',
    '../copy/guarded.c',
    'check.c',
    'numbers.c',
    'shapes.c',
    include_directories: internal_include,
    dependencies: [mdlayout_static_dep, support_dep, criterion_dep],
  ),
  timeout: 600,
)
