# Each folder includes only those before it, and values.h.
subdir('binaries')
subdir('spaces')
subdir('unwind')
subdir('symbols')
subdir('chains')

lib_sources += files('stacks.c')
lib_deps += [
  dependency('libdw'),
  dependency('libelf'),
  dependency('zlib'),
  cc.find_library('iberty', has_headers: ['libiberty/demangle.h']),
]
