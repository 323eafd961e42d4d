lib_sources += files(
  'quality.c',
)
