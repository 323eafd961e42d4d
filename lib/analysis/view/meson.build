lib_sources += files(
  'figures.c',
  'notes.c',
  'reading.c',
  'rows.c',
  'runtime_notes.c',
  'view.c',
)
