sources += files(
  'axes.c',
  'blas.c',
  'overlap.c',
  'reshape.c',
  'slice.c',
)
