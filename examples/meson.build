m_dep = cc.find_library('m', required: false)
foreach name : ['planes', 'hilbert', 'frame', 'chunks', 'in_place', 'periodic', 'shuffle']
  test(name, executable(name, name + '.c', dependencies: [mdlayout_dep, m_dep]), suite: 'examples')
endforeach

# What follows runs this machine's own toolchains.
if meson.is_cross_build()
  subdir_done()
endif

# Tests in the suite "installed" build their program as a user would, against an installed copy.
with_library = find_program('../tests/installed/with_library.sh')
run_program = [meson.project_build_root(), files('../tests/installed/run_program.sh')]
# Stands in for a test whose toolchain is absent, so that the report shows it as skipped.
shell = find_program('sh')
skip_for_want_of = ['-c', 'echo "skipped: needs $0"; exit 77']

foreach source : [
  'planes.c', 'frame.c', 'chunks.c', 'in_place.c', 'lapack.c', 'periodic.c', 'shuffle.c', 'heads.c', 'sum.c',
  'mdspan.cpp', 'sections.f90', 'ffi.rs', 'ffi.py',
]
  test(source, with_library, args: [run_program, files(source)], suite: 'installed', timeout: 120)
endforeach

has_dlpack = cc.has_header('dlpack/dlpack.h')
if has_dlpack
  test('dlpack.c', executable('dlpack', 'dlpack.c', dependencies: mdlayout_dep), suite: 'dlpack')
else
  test('dlpack.c', shell, args: [skip_for_want_of, 'DLPack'], suite: 'dlpack')
endif

mpi_dep = dependency('mpi', language: 'c', required: false, include_type: 'system')
mpiexec = find_program('mpiexec', required: false)
has_mpi = mpi_dep.found() and mpiexec.found()
# Open MPI stays on this machine, and runs on few cores and in containers, where the user is root.
mpi_environment = {
  'OMPI_MCA_pml': 'ob1',
  'OMPI_MCA_btl': 'self,vader',
  'OMPI_MCA_btl_vader_single_copy_mechanism': 'none',
  'OMPI_MCA_oob_tcp_if_include': 'lo',
  'OMPI_MCA_mpi_yield_when_idle': '1',
  'OMPI_MCA_plm': 'isolated',
  'OMPI_MCA_rmaps_base_oversubscribe': '1',
  'OPENBLAS_NUM_THREADS': '1',
  'OMPI_ALLOW_RUN_AS_ROOT': '1',
  'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
  'ASAN_OPTIONS': 'detect_leaks=0', # MPI never frees all that it allocates.
}
scalapack_dep = dependency('scalapack-openmpi', 'scalapack', required: false, include_type: 'system')
foreach name, needs : {'mpi_halo': mpi_dep, 'mpi_transpose': mpi_dep, 'scalapack': scalapack_dep}
  if has_mpi and needs.found()
    program = executable(name, name + '.c', dependencies: [mdlayout_dep, mpi_dep, needs, m_dep])
    foreach ranks : ['2', '4']
      test(f'@name@.c on @ranks@ ranks', mpiexec, args: ['-n', ranks, program], env: mpi_environment, suite: 'mpi')
    endforeach
  else
    test(name + '.c', shell, args: [skip_for_want_of, name == 'scalapack' ? 'MPI and ScaLAPACK' : 'MPI'], suite: 'mpi')
  endif
endforeach
