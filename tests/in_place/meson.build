if host_machine.system() == 'windows'
  subdir_done()
endif

test(
  'in place',
  executable(
    'in_place',
    'boxes.c',
    'calls.c',
    include_directories: internal_include,
    dependencies: [criterion_dep, heap_dep, support_dep, mdlayout_static_dep],
  ),
  timeout: 300,
)

if host_machine.system() == 'linux' and cc.sizeof('size_t') == 8 and not meson.is_cross_build()
  capped = executable(
    'capped',
    'capped.c',
    c_args: '-D_DEFAULT_SOURCE',
    dependencies: [support_dep, mdlayout_dep],
  )
  foreach name, arguments : {
    'a 256 MiB square': ['5793', '5793', '64'],
    '256 MiB': ['4096', '8192', '64'],
    '2 GiB': ['20000', '13421', '256'],
  }
    test('in place under a cap, ' + name, capped, args: arguments, suite: 'huge', timeout: 180)
  endforeach
endif
