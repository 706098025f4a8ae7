sources += files(
  'status.c',
)
