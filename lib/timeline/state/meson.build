lib_sources += files(
  'cpus.c',
  'holes.c',
  'state.c',
  'threads.c',
)
