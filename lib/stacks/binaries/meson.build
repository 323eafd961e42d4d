lib_sources += files(
  'binaries.c',
  'build_id.c',
  'finder.c',
  'image.c',
  'problem.c',
)
