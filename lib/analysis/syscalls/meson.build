lib_sources += files(
  'arguments.c',
  'signatures.c',
  'single.c',
  'subsystem_sums.c',
  'syscalls.c',
  'waits.c',
)
