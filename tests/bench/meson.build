
if has_mpi
  program = executable('mpi_pack', 'mpi_pack.c', dependencies: [mdlayout_dep, mpi_dep])
  benchmark('mpi_pack', mpiexec, args: ['-n', '1', program], env: mpi_environment)
endif
bench_deps = [support_dep, mdlayout_dep]
benchmark('batches', executable('bench_batches', 'batches.c', dependencies: bench_deps), timeout: 600)
benchmark(
  'calls',
  executable(
    'bench_calls',
    'calls.c',
    link_with: shared_library('baselines', 'baselines.c'),
    dependencies: bench_deps,
  ),
  timeout: 120,
)
benchmark('iteration', executable('bench_iteration', 'iteration.c', dependencies: bench_deps), timeout: 120)
benchmark('small_copies', executable('bench_small_copies', 'small_copies.c', dependencies: bench_deps), timeout: 120)
benchmark(
  'layouts',
  executable('bench_layouts', 'layouts.c', dependencies: bench_deps + blas_deps),
  env: {'OPENBLAS_NUM_THREADS': '1'},
  timeout: 120,
)
benchmark(
  'in_place',
  executable('bench_in_place', 'in_place.c', c_args: '-D_DEFAULT_SOURCE', dependencies: bench_deps),
  timeout: 120,
)
