lib_sources += files(
  'waits.c',
)
