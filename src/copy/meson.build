sources += files(
  'aliasing.c',
  'irregular.c',
  'job.c',
  'plan.c',
  'threads.c',
  'triangle.c',
)
