sources += files(
  'conversion_types.c',
  'converter.c',
  'cpu.c',
  'points.c',
  'tuning.c',
)
tier_sources = files(
  'channel_loops.c',
  'conversion_loops.c',
  'matrix_loops.c',
  'move_loops.c',
  'point_loops.c',
  'shuffle_loops.c',
  'stream_loops.c',
  'swap_loops.c',
  'tier.c',
  'transpose_loops.c',
)

# Each tier's flags reach only its own kernels, which run only on a CPU that has it.
tiers = {'scalar': []}
if host_machine.cpu_family() in ['x86', 'x86_64']
  tiers += {
    'sse2': ['-msse2'],
    'avx2': ['-mavx2', '-mf16c'],
    'avx512': ['-mavx512bw', '-mavx512dq', '-mavx512vl', '-mavx512vbmi', '-mf16c'],
  }
  if get_option('emulate_avx512')
    emulation = meson.project_source_root() / 'tests/copy/emulated_avx512.h'
    tiers += {'avx512': tiers['avx2'] + ['-include', emulation, '-Wno-psabi']}
    add_project_arguments('-DEMULATES_AVX512', language: 'c')
  endif
elif host_machine.cpu_family() == 'aarch64' and host_machine.endian() == 'little'
  tiers += {'neon': []}
endif
