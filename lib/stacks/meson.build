lib_sources += files(
  'arch.c', 'binaries.c', 'build_id.c', 'cfi.c', 'chains.c', 'data.c', 'demangle.c', 'dumps.c', 'explain.c',
  'expression.c', 'finder.c', 'frames.c', 'image.c', 'kallsyms.c', 'kernel.c', 'maps.c', 'names.c',
  'source.c', 'spaces.c', 'stacks.c', 'symbols.c', 'unwind.c',
)
lib_deps += [
  dependency('libdw'),
  dependency('libelf'),
  dependency('zlib'),
  cc.find_library('iberty', has_headers: ['libiberty/demangle.h']),
]
