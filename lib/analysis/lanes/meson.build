lib_sources += files(
  'lanes.c',
  'paths.c',
  'slices.c',
)
