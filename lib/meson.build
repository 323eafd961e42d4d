lib_include = include_directories('.', 'include')
lib_sources = []
lib_deps = [dependency('threads')]

# Each layer adds to lib_sources and lib_deps, and includes only the layers before it.
subdir('base')
subdir('model')
subdir('linux')
subdir('sources')
subdir('stacks')
subdir('timeline')
subdir('analysis')
subdir('session')
subdir('record')
subdir('api')

# The command and the tests link the layers directly; other programs get the public header alone.
lib_internal = static_library('waitreport-internal', lib_sources,
  include_directories: lib_include,
  dependencies: lib_deps,
  c_args: cc.get_supported_arguments('-fno-semantic-interposition'),
  pic: true,
)
internal_dep = declare_dependency(
  link_with: lib_internal,
  include_directories: lib_include,
  dependencies: lib_deps,
)

libwaitreport = shared_library('waitreport',
  link_whole: lib_internal,
  dependencies: lib_deps,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'api/libwaitreport.map',
  link_depends: symbol_list,
  version: meson.project_version(),
  soversion: '0',
  install: true,
)
install_headers('include/waitreport/waitreport.h', subdir: 'waitreport')
# Only the shared library is installed, so its users need none of its dependencies' files.
import('pkgconfig').generate(
  name: 'libwaitreport',
  filebase: 'waitreport',
  description: 'Where the threads of a perf.data recording spent their time',
  version: meson.project_version(),
  libraries: ['-L${libdir}', '-lwaitreport'],
)
