project(
  'libmdlayout',
  'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  # Meson 1.0 knows C23 only by its older name.
  default_options: ['c_std=c2x', 'buildtype=release', 'warning_level=3'],
)

cc = meson.get_compiler('c')
if not cc.compiles('#include <stdckdint.h>\nconstexpr int c23 = 1;', args: '-std=c23', name: 'C23') or (cc.get_id() == 'gcc' and cc.version().version_compare('<16'))
  error('libmdlayout needs GCC 16, or a Clang with C23. Name the compiler in CC.')
endif
public_include = include_directories('include')

# A large frame must not step over a thread's guard page. On Windows, compilers always see to that.
if host_machine.system() != 'windows'
  add_project_arguments(cc.get_supported_arguments('-fstack-clash-protection'), language: 'c')
endif

subdir('src')
subdir('src/picture')
if get_option('tool')
  subdir('src/tool')
endif

# A wheel holds the Python package and the command, and nothing else.
if get_option('python')
  subdir('bindings/python')
  subdir_done()
endif

install_subdir('include/mdlayout', install_dir: get_option('includedir'))
configure_file(
  input: 'libmdlayout.pc.in',
  output: 'libmdlayout.pc',
  configuration: {
    'prefix': get_option('prefix'),
    'libdir': '${prefix}' / get_option('libdir'),
    'includedir': '${prefix}' / get_option('includedir'),
    'version': meson.project_version(),
  },
  install_dir: get_option('libdir') / 'pkgconfig',
)

subdir('bindings')
subdir('docs')
if get_option('tests')
  subdir('examples')
  subdir('tests')
endif
