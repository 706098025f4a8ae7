sources += files(
  'batch.c',
  'compare.c',
  'custom.c',
  'describe.c',
  'iterator.c',
  'mapping.c',
  'packed.c',
  'strided.c',
  'strided_batch.c',
  'verify.c',
  'walk.c',
)
