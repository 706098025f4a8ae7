unit_deps = [criterion_dep, support_dep, mdlayout_dep, dependency('threads')]
unit_deps += declare_dependency(compile_args: is_slowed ? ['-DTRIAL_DIVISOR=5'] : [])
posix = '-D_POSIX_C_SOURCE=200809L'

unit = executable(
  'unit',
  'arrays.c',
  'cases.c',
  'conformance_mappings.c',
  'conformance_shapes.c',
  'conformance_views.c',
  'copies.c',
  'custom.c',
  'exhaustive.c',
  'iteration.c',
  'layouts.c',
  'mappings.c',
  'null_pointers.c',
  'options.c',
  'overlap.c',
  'shapes.c',
  'views.c',
  c_args: '-DDATA_DIRECTORY="@0@"'.format(meson.current_source_dir() / '../data'),
  dependencies: unit_deps,
)
test('unit', unit, suite: 'unit', timeout: 300, priority: 1)

drawn = executable(
  'drawn_copies',
  'drawn_copies.c',
  include_directories: internal_include,
  dependencies: [criterion_dep, heap_dep, support_dep, mdlayout_static_dep],
)
test('copies with drawn caches', drawn, suite: 'unit', timeout: 300)

# Sanitisers and unoptimised builds pad every frame, and emulated vectors live on the stack.
padded_frames = (
  get_option('b_sanitize') != 'none'
  or get_option('optimization') in ['0', 'plain']
  or get_option('emulate_avx512')
)
stack_kib = padded_frames ? '256' : '32'
has_posix = host_machine.system() != 'windows'
kernels = executable(
  'kernels',
  'batches.c',
  has_posix ? 'small_stack.c' : [],
  c_args: [posix, '-DSTACK_KIB=' + stack_kib],
  dependencies: [unit_deps, cc.find_library('m', required: false)],
)
foreach isa : tiers.keys()
  test('batches and stack ' + isa, kernels, env: {'MDLAYOUT_ISA': isa}, suite: 'unit', timeout: 120)
endforeach

if not meson.is_cross_build()
  blas_deps = [dependency('openblas'), dependency('lapacke')]
  blas = executable('blas', 'blas.c', 'lapack.c', dependencies: unit_deps + blas_deps)
  test('blas', blas, env: {'OPENBLAS_NUM_THREADS': '1'}, suite: 'unit')
endif

if not has_posix
  subdir_done()
endif

resources = executable(
  'resources',
  'resources.c',
  dependencies: [criterion_dep, heap_dep, support_dep, mdlayout_static_dep],
)
test('resources', resources, suite: 'unit', timeout: 120)

threads = executable(
  'threads',
  'threads.c',
  c_args: posix,
  dependencies: [support_dep, mdlayout_dep, dependency('threads')],
)
test('threads', threads, suite: 'threads', timeout: 120)

if host_machine.system() == 'linux' and cc.sizeof('size_t') == 8 and not meson.is_cross_build()
  huge = executable('huge', 'huge_copies.c', c_args: '-D_DEFAULT_SOURCE', dependencies: unit_deps)
  test('huge copies', huge, suite: 'huge', timeout: 180)
endif
