lib_sources += files(
  'diff.c',
  'view.c',
)
