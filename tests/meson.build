tests_include = include_directories('.')
is_slowed = meson.is_cross_build() or get_option('b_sanitize') != 'none' or get_option('b_coverage')
if meson.is_cross_build()
  subdir('cross')
else
  criterion_dep = dependency('criterion')
endif

subdir('support')
subdir('unit')
subdir('copy')
subdir('convert')
subdir('in_place')
if not meson.is_cross_build()
  subdir('tool')
  subdir('bindings')
  subdir('fuzz')
  subdir('bench')
endif
