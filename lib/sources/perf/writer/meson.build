lib_sources += files(
  'compressor.c',
  'encoder.c',
  'file.c',
  'sections.c',
)
