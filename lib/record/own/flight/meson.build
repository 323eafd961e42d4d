lib_sources += files(
  'flight.c',
  'past.c',
)
