# Each target has a corpus of the same name. The ordinary tests replay it; "./dev fuzz" builds with
# -Dfuzz=true, which links libFuzzer instead.
fuzz_targets = {
  'views': declare_dependency(sources: 'views.c'),
  'copy': declare_dependency(sources: 'copy.c', include_directories: internal_include),
}
if get_option('tool')
  fuzz_targets += {
    'parsers': declare_dependency(sources: files('../tool/fuzz_parsers.c'), dependencies: picture_dep),
  }
endif

foreach name, target : fuzz_targets
  program = executable(
    'fuzz_' + name,
    get_option('fuzz') ? [] : 'replay.c',
    c_args: '-D_POSIX_C_SOURCE=200809L',
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer' : [],
    dependencies: [target, support_dep, mdlayout_static_dep],
  )
  corpus = meson.current_source_dir() / 'corpus' / name
  if not get_option('fuzz')
    test('replay ' + name, program, args: corpus, suite: 'fuzz', timeout: 120)
  endif
endforeach
