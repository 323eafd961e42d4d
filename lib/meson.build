lib_include = include_directories('.', 'include')
lib_sources = []
lib_deps = [dependency('threads')]

# Each layer adds to lib_sources and lib_deps, and includes only the layers before it.
subdir('base')
subdir('perfdata')
subdir('events')
subdir('stacks')
subdir('timeline')
subdir('analysis')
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
