criterion_dep = dependency('criterion', required: not meson.is_cross_build())
tests_include = include_directories('.')

# Distributions have no Criterion for foreign targets, so those run the portable self-test alone.
subdir('copy')
if criterion_dep.found()
  subdir('support')
  subdir('unit')
  subdir('tool')
  subdir('bindings')
  subdir('fuzz')
  subdir('bench')
endif
