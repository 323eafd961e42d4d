lib_sources += files(
  'backend.c',
  'line.c',
  'process.c',
  'program.c',
)
