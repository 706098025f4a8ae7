# Compiled modules work with one compiler only, so users get the source, beside the headers.
install_headers('fortran/mdlayout.f90', 'fortran/mdlayout_cfi.c', subdir: 'mdlayout')
