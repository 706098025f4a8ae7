sources += files(
  'box.c',
  'convert.c',
  'convert_scale.c',
  'groups.c',
  'listed.c',
  'move.c',
  'shuffle.c',
  'sweep.c',
  'tiles.c',
  'transpose.c',
  'trapezoid.c',
)
