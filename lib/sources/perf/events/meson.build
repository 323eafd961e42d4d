lib_sources += files(
  'events.c',
  'format.c',
  'tracepoints.c',
)
