lib_sources += files(
  'futex.c',
  'lock_finder.c',
  'locks.c',
)
