lib_sources += files(
  'events.c',
  'format.c',
  'format_guard.c',
  'tracepoints.c',
)
