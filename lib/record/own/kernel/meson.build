lib_sources += files(
  'counters.c',
  'events.c',
  'prologue.c',
  'rings.c',
)
