criterion_dep = declare_dependency(
  link_with: static_library('runner', 'runner.c'),
  include_directories: include_directories('.'),
)

expected_isa = meson.get_external_property('expected_isa', '')
if expected_isa != ''
  test('instruction set', executable('isa', 'isa.c', dependencies: mdlayout_dep), args: expected_isa)
endif
