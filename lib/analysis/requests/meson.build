lib_sources += files(
  'finder.c',
  'legs.c',
  'life.c',
  'lines.c',
  'loops.c',
  'notes.c',
  'requests.c',
  'rounds.c',
  'tables.c',
  'tallies.c',
  'view.c',
  'view_slowest.c',
)
