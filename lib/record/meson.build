lib_sources += files(
  'caller.c',
  'command.c',
  'recorder.c',
  'request.c',
  'setup.c',
)

subdir('cgroups')
subdir('host')
subdir('perf')
subdir('snapshot')
subdir('store')
