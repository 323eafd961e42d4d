lib_sources += files(
  'hierarchy.c',
  'meters.c',
  'watcher.c',
)
