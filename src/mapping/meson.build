sources += files(
  'batch.c',
  'compare.c',
  'iterator.c',
  'iterator_rows.c',
  'mapping.c',
  'offset_set.c',
  'pieces.c',
  'verify.c',
  'walk.c',
)
