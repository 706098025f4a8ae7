sources = files(
  'base/status.c',
  'kernels/machine.c',
  'kernels/points.c',
  'shape/shape.c',
  'shape/solver.c',
  'shape/strides.c',
  'mapping/batch.c',
  'mapping/compare.c',
  'mapping/custom.c',
  'mapping/describe.c',
  'mapping/iterator.c',
  'mapping/mapping.c',
  'mapping/packed.c',
  'mapping/strided.c',
  'mapping/strided_batch.c',
  'mapping/verify.c',
  'mapping/walk.c',
  'view/axes.c',
  'view/blas.c',
  'view/draft.c',
  'view/overlap.c',
  'view/reshape.c',
  'view/slice.c',
  'copy/aliasing.c',
  'copy/box.c',
  'copy/groups.c',
  'copy/irregular.c',
  'copy/job.c',
  'copy/plan.c',
  'copy/shuffle.c',
  'copy/strategy.c',
  'copy/sweep.c',
  'copy/threads.c',
  'copy/tiles.c',
  'copy/transpose.c',
  'copy/triangle.c',
)
tier_sources = files(
  'kernels/move_loops.c',
  'kernels/point_loops.c',
  'kernels/shuffle_loops.c',
  'kernels/stream_loops.c',
  'kernels/tier.c',
  'kernels/transpose_loops.c',
)

# Each tier's flags reach only its own kernels, which run only on a CPU that has it.
tiers = {'scalar': []}
if host_machine.cpu_family() in ['x86', 'x86_64']
  tiers += {
    'sse2': ['-msse2'],
    'avx2': ['-mavx2'],
    'avx512': ['-mavx512bw', '-mavx512dq', '-mavx512vl', '-mavx512vbmi'],
  }
elif host_machine.cpu_family() == 'aarch64' and host_machine.endian() == 'little'
  tiers += {'neon': []}
endif

internal_include = [public_include, include_directories('.')]
library_args = ['-D_POSIX_C_SOURCE=200809L', '-fno-math-errno']
library_args += cc.get_supported_arguments('-fno-semantic-interposition', '-fno-plt')
if host_machine.system() == 'windows' and cc.get_id() == 'gcc'
  # GCC does not align its 32-byte spills on Windows.
  library_args += '-Wa,-muse-unaligned-vector-move'
endif
system_deps = [dependency('threads'), cc.find_library('m', required: false)]
settings = {
  'include_directories': internal_include,
  'gnu_symbol_visibility': 'hidden',
  'dependencies': system_deps,
  'pic': true,
}

tier_objects = []
foreach name, flags : tiers
  tier = static_library(
    'tier_' + name,
    tier_sources,
    c_args: library_args + flags + ['-DTIER_' + name],
    kwargs: settings,
  )
  tier_objects += tier.extract_all_objects(recursive: false)
endforeach

version_script = meson.current_source_dir() / 'libmdlayout.map'
mdlayout_lib = library(
  'mdlayout',
  sources,
  objects: tier_objects,
  c_args: library_args,
  link_args: ['-Wl,--version-script=' + version_script] + cc.get_supported_link_arguments(
    '-Wl,-Bsymbolic-functions',
  ),
  link_depends: version_script,
  version: meson.project_version(),
  install: not get_option('python'),
  build_by_default: not get_option('python'),
  kwargs: settings,
)
mdlayout_dep = declare_dependency(link_with: mdlayout_lib, include_directories: public_include)
meson.override_dependency('libmdlayout', mdlayout_dep)

# For programs that carry the library inside them, and for tests of its internals.
mdlayout_static_dep = declare_dependency(
  link_with: static_library(
    'mdlayout_embedded',
    sources,
    objects: tier_objects,
    c_args: library_args,
    build_by_default: false,
    kwargs: settings,
  ),
  include_directories: public_include,
  dependencies: system_deps,
)
