sources += files(
  'inverse.c',
  'lattice.c',
  'nest.c',
  'radix.c',
  'shape.c',
  'solver.c',
)
