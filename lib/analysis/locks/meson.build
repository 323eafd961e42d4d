lib_sources += files(
  'lock_finder.c',
  'lock_kinds.c',
  'locks.c',
  'view.c',
)
