lib_sources += files(
  'ends.c',
  'frames.c',
  'maker.c',
)
