lib_sources += files(
  'single.c',
  'subsystem_sums.c',
  'syscalls.c',
  'view.c',
  'view_each.c',
  'view_parts.c',
  'view_subsystems.c',
  'waits.c',
)
