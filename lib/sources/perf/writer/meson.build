lib_sources += files(
  'compressor.c',
  'encoder.c',
  'file.c',
  'grouper.c',
  'sections.c',
)
