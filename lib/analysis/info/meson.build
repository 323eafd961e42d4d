lib_sources += files(
  'quality.c',
  'tables.c',
  'view.c',
)
