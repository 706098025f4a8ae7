# A folder includes only those before it.
sources = []
foreach folder : ['base', 'kernels', 'shape', 'move', 'mapping', 'layout', 'view', 'copy']
  subdir(folder)
endforeach

internal_include = [public_include, include_directories('.')]
library_args = ['-D_POSIX_C_SOURCE=200809L', '-fno-math-errno', '-ffp-contract=off']
library_args += cc.get_supported_arguments('-fno-semantic-interposition', '-fno-plt')
if host_machine.system() == 'windows' and cc.get_id() == 'gcc'
  # GCC does not align its 32-byte spills on Windows.
  library_args += '-Wa,-muse-unaligned-vector-move'
endif
system_deps = [dependency('threads'), cc.find_library('m', required: false)]
settings = {
  'include_directories': internal_include,
  # A DLL's exports come from the version script alone.
  'gnu_symbol_visibility': host_machine.system() == 'windows' ? '' : 'hidden',
  'dependencies': system_deps,
  'pic': true,
}

# The code unrolls and inlines what matters by itself, so -O3 makes it larger and no faster.
level = get_option('optimization') == '3' ? '2' : get_option('optimization')
# The kernels leave their choices to constant folding. Without it, they take minutes to compile.
tier_options = ['optimization=' + (level in ['plain', '0'] ? '1' : level)]
tier_objects = []
foreach name, flags : tiers
  tier = static_library(
    'tier_' + name,
    tier_sources,
    c_args: library_args + flags + ['-DTIER_' + name],
    override_options: tier_options,
    kwargs: settings,
  )
  tier_objects += tier.extract_all_objects(recursive: false)
endforeach

# For programs that carry the library inside them, and for tests of its internals.
embedded = static_library(
  'mdlayout_embedded',
  sources,
  objects: tier_objects,
  c_args: library_args,
  override_options: ['optimization=' + level],
  build_by_default: false,
  kwargs: settings,
)
mdlayout_static_dep = declare_dependency(
  link_with: embedded,
  include_directories: public_include,
  dependencies: system_deps,
)

# Apple's linker has no symbol versions, and exports what hidden visibility leaves: the same names.
version_script = meson.current_source_dir() / 'libmdlayout.map'
export_args = []
if host_machine.system() != 'darwin'
  export_args += '-Wl,--version-script=' + version_script
  export_args += cc.get_supported_link_arguments('-Wl,-Bsymbolic-functions')
endif
mdlayout_lib = library(
  'mdlayout',
  objects: [embedded.extract_all_objects(recursive: false), tier_objects],
  link_args: export_args,
  link_depends: version_script,
  version: meson.project_version(),
  install: not get_option('python'),
  build_by_default: not get_option('python'),
  kwargs: settings,
)
mdlayout_dep = declare_dependency(link_with: mdlayout_lib, include_directories: public_include)
meson.override_dependency('libmdlayout', mdlayout_dep)
