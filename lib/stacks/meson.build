# Each folder includes only those before it, and values.h.
subdir('binaries')
subdir('runtimes')
subdir('spaces')
subdir('unwind')
subdir('symbols')
subdir('chains')

lib_sources += files('live.c',
  'stacks.c')
lib_deps += [
  dependency('libdw'),
  dependency('libelf'),
  dependency('zlib'),
  cc.find_library('iberty', has_headers: ['libiberty/demangle.h']),
]
