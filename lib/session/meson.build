lib_sources += files(
  'advice.c',
  'files.c',
  'log.c',
  'recording.c',
  'session.c',
)
