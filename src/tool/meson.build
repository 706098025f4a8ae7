# A wheel has no shared library, so its command carries one inside.
mdlayout_tool = executable(
  'mdlayout',
  'array.c',
  'explain.c',
  'layouts.c',
  'main.c',
  'request.c',
  'words.c',
  dependencies: [picture_dep, get_option('python') ? mdlayout_static_dep : mdlayout_dep],
  install: true,
)
