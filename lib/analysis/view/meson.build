lib_sources += files(
  'figures.c',
  'notes.c',
  'reading.c',
  'rows.c',
  'view.c',
)
