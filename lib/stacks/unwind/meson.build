lib_sources += files(
  'arch.c',
  'cfi.c',
  'dumps.c',
  'expression.c',
  'shortcuts.c',
  'unwind.c',
)
