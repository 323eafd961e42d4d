lib_sources += files(
  'view.c',
  'waits.c',
)
