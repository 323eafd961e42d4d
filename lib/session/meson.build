lib_sources += files(
  'advice.c',
  'files.c',
  'log.c',
  'misses.c',
  'recording.c',
  'session.c',
  'twins.c',
)
