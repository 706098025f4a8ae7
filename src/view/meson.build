sources += files(
  'axes.c',
  'blas.c',
  'draft.c',
  'overlap.c',
  'reshape.c',
  'slice.c',
)
