mdlayout_tool = executable(
  'mdlayout',
  'locate.c',
  'main.c',
  'notation.c',
  'options.c',
  'parse.c',
  'picture.c',
  'svg.c',
  'text.c',
  dependencies: mdlayout_dep,
  install: true,
)
install_man('../../docs/mdlayout.1')
