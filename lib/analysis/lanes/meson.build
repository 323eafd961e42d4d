lib_sources += files(
  'lanes.c',
  'slices.c',
)
