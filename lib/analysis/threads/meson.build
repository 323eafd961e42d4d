lib_sources += files(
  'threads.c',
)
