sources += files(
  'band.c',
  'blocked.c',
  'custom.c',
  'kinds.c',
  'packed.c',
  'rfp.c',
  'strided.c',
  'tiled.c',
)
