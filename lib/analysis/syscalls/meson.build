lib_sources += files(
  'single.c',
  'subsystem_sums.c',
  'syscalls.c',
  'waits.c',
)
