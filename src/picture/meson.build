# Pictures of mappings, and NumPy's notation for views, for the command and for Python. A program
# that uses them picks its own copy of the library.
picture_dep = declare_dependency(
  link_with: static_library(
    'picture',
    'locate.c',
    'notation.c',
    'parse.c',
    'picture.c',
    'svg.c',
    'text.c',
    include_directories: public_include,
    gnu_symbol_visibility: 'hidden',
    pic: true,
    build_by_default: false,
  ),
  include_directories: include_directories('.'),
)
