lib_sources += files(
  'backend.c',
  'caller.c',
  'command.c',
  'jit.c',
  'recorder.c',
  'request.c',
  'setup.c',
)

subdir('cgroups')
subdir('host')
subdir('own')
subdir('pack')
subdir('perf')
subdir('snapshot')
subdir('store')
