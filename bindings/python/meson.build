python = import('python').find_installation(pure: false)
numpy_include = run_command(python, '-c', 'import numpy; print(numpy.get_include())', check: true)

python.extension_module(
  '_core',
  'src/arguments.c',
  'src/arrays.c',
  'src/assign.c',
  'src/batch.c',
  'src/borders.c',
  'src/buffer.c',
  'src/copy.c',
  'src/copyto.c',
  'src/dlpack.c',
  'src/dtypes.c',
  'src/mapping.c',
  'src/mapping_make.c',
  'src/mapping_views.c',
  'src/module.c',
  'src/overlap.c',
  'src/request.c',
  'src/torch.c',
  # Not -isystem, which would lose to the NumPy among Debian's Python headers. NumPy's API casts
  # data pointers to function pointers.
  c_args: ['-I' + numpy_include.stdout().strip(), '-Wno-pedantic'],
  # The embedded library must neither yield to nor replace a libmdlayout.so in the same process.
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  gnu_symbol_visibility: 'hidden',
  dependencies: [picture_dep, mdlayout_static_dep, python.dependency()],
  subdir: 'mdlayout',
  install: true,
)
python.install_sources('mdlayout/__init__.py', 'mdlayout/_core.pyi', 'mdlayout/py.typed', subdir: 'mdlayout')
