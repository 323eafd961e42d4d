lib_sources += files(
  'binaries.c',
  'build_id.c',
  'dates.c',
  'finder.c',
  'go_image.c',
  'image.c',
  'problem.c',
)
