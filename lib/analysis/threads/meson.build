lib_sources += files(
  'threads.c',
  'view.c',
)
