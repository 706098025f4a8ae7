sources += files(
  'shape.c',
  'solver.c',
  'strides.c',
)
