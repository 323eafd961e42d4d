lib_sources += files(
  'diff.c',
)
