# A wheel has no shared library, so its command carries one inside.
mdlayout_tool = executable(
  'mdlayout',
  'main.c',
  'options.c',
  dependencies: [picture_dep, get_option('python') ? mdlayout_static_dep : mdlayout_dep],
  install: true,
)
