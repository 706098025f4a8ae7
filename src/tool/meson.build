mdlayout_tool = executable(
  'mdlayout',
  'main.c',
  'options.c',
  dependencies: [picture_dep, mdlayout_dep],
  install: true,
)
install_man('../../docs/mdlayout.1')
