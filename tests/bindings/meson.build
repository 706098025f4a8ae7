fs = import('fs')

foreach source : ['mdspan_test.cpp', 'fortran_test.f90']
  test(source, with_library, args: [run_program, files(source)], suite: 'installed', timeout: 120)
endforeach
foreach source : files('fortran_test.f90', '../../examples/sections.f90')
  test(fs.name(source) + ' with Flang', with_library, args: [run_program, source], env: {'FC': 'flang-22'}, suite: 'installed', timeout: 120)
endforeach
foreach source : files('interfaces_bench.cpp', 'interfaces_bench.f90')
  benchmark(fs.name(source), with_library, args: [run_program, source], suite: 'interfaces', timeout: 120)
endforeach

test(
  'fortran module matches the header',
  find_program('python3'),
  args: files('fortran_module_test.py', '../../include/mdlayout/mdlayout.h', '../../bindings/fortran/mdlayout.f90'),
  suite: 'fortran',
)

# DLPack 0.6 is the system's, and the newest comes with a NumPy that speaks both.
clients_prefix = get_option('clients_prefix')
numpy2_python = find_program(clients_prefix / 'bin/python', required: false)
has_dlpack1 = clients_prefix != '' and fs.exists(clients_prefix / 'include/dlpack/dlpack.h')
foreach major, found : {'0': has_dlpack, '1': has_dlpack1}
  name = f'dlpack @major@.x'
  includes = major == '1' ? ['-isystem', clients_prefix / 'include'] : []
  if found
    program = executable(
      f'dlpack@major@_test',
      'dlpack_test.c',
      c_args: [includes, f'-DEXPECT_VERSIONED=@major@'],
      dependencies: [mdlayout_dep, dependency('criterion')],
    )
    test(name, program, suite: 'dlpack')
  else
    test(name, shell, args: [skip_for_want_of, name], suite: 'dlpack')
  endif
  if found and clients_prefix != '' and numpy2_python.found()
    relay = shared_module(f'dlpack@major@_relay', 'dlpack_relay.c', c_args: includes, dependencies: mdlayout_dep)
    test(name + ' with NumPy', numpy2_python, args: [files('dlpack_numpy_test.py'), relay, major], suite: 'python')
  else
    test(name + ' with NumPy', shell, args: [skip_for_want_of, name + ' and NumPy 2'], suite: 'python')
  endif
endforeach

test(
  'dlpack 1.0 and 1.1',
  find_program('dlpack_without_typedef.sh'),
  args: [clients_prefix / 'include/dlpack/dlpack.h', meson.project_source_root() / 'include'],
  suite: 'dlpack',
)

if has_mpi
  program = executable('mpi_test', 'mpi_test.c', dependencies: [mdlayout_dep, mpi_dep])
  test('mpi datatypes', mpiexec, args: ['-n', '1', program], env: mpi_environment, suite: 'mpi')
else
  test('mpi datatypes', shell, args: [skip_for_want_of, 'MPI'], suite: 'mpi')
endif

# The Python package builds itself, with the system's NumPy and with the newer one.
system_python = find_program('/usr/bin/python3', 'python3')
foreach numpy, interpreter : {'system': system_python.full_path(), 'newer': clients_prefix / 'bin/python'}
  test(f'python package, @numpy@ NumPy', find_program('../python/run'), args: interpreter, env: numpy == 'newer' ? ['MDLAYOUT_ALL_CLIENTS=1'] : [], suite: 'python', timeout: 300, priority: 1)
endforeach
