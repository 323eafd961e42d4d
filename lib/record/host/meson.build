lib_sources += files(
  'host.c',
  'permissions.c',
  'probe.c',
  'processes.c',
  'system.c',
)
