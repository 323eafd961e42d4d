lib_sources += files(
  'lock_finder.c',
  'locks.c',
  'outline.c',
  'sums.c',
  'view.c',
)

subdir('finder')
