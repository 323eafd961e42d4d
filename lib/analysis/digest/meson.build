lib_sources += files(
  'digest.c',
)
