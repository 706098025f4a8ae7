
if has_mpi
  program = executable('mpi_pack', 'mpi_pack.c', dependencies: [mdlayout_dep, mpi_dep])
  benchmark('mpi_pack', mpiexec, args: ['-n', '1', program], env: mpi_environment)
endif
