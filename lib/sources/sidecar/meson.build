lib_sources += files(
  'sidecar.c',
  'text.c',
  'writer.c',
)
