if not get_option('tool')
  subdir_done()
endif

test(
  'parse',
  executable('test_parse', 'test_parse.c', dependencies: [picture_dep, mdlayout_dep, criterion_dep]),
  suite: 'tool',
)
if not meson.is_cross_build()
  test('command', find_program('python3'), args: [files('test_command.py'), mdlayout_tool], suite: 'tool', timeout: 120)
endif
