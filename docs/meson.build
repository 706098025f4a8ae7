install_man('libmdlayout.3')
if get_option('tool')
  install_man('mdlayout.1')
endif

if get_option('tests') and not meson.is_cross_build()
  test(
    'code in the manual',
    find_program('../tests/installed/with_library.sh'),
    args: [meson.project_build_root(), 'python3', files('../tests/docs/check_code.py'), meson.project_build_root()],
    suite: 'installed',
    timeout: 300,
  )
endif
