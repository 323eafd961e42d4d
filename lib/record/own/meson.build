lib_sources += files(
  'backend.c',
  'drain.c',
  'intake.c',
  'output.c',
  'spool.c',
)

subdir('flight')
subdir('inquiry')
subdir('kernel')
subdir('watch')
