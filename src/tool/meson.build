# The parts that the tests compile too.
tool_include = include_directories('.')
tool_parts = files('locate.c', 'notation.c', 'parse.c', 'picture.c', 'svg.c', 'text.c')

mdlayout_tool = executable(
  'mdlayout',
  'main.c',
  'options.c',
  tool_parts,
  dependencies: mdlayout_dep,
  install: true,
)
install_man('../../docs/mdlayout.1')
