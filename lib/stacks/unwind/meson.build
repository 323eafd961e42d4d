lib_sources += files(
  'arch.c',
  'cfi.c',
  'dumps.c',
  'expression.c',
  'unwind.c',
)
