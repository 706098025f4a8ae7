project('consumer', 'c')
executable('planes', 'planes.c', dependencies: dependency('libmdlayout'))
