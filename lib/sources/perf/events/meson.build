lib_sources += files(
  'coverage.c',
  'events.c',
  'format.c',
  'format_guard.c',
  'tracepoints.c',
)
