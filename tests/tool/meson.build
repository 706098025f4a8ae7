if not get_option('tool')
  subdir_done()
endif

test(
  'parse',
  executable('test_parse', 'test_parse.c', dependencies: [picture_dep, mdlayout_dep, criterion_dep]),
  suite: 'tool',
)
test('command', find_program('python3'), args: [files('test_command.py'), mdlayout_tool], suite: 'tool', timeout: 120)
if host_machine.cpu_family() == 'x86_64'
  test('emulated CPUs', find_program('../cross/cpus.sh'), args: mdlayout_tool, suite: 'installed')
endif
