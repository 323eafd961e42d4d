lib_sources += files(
  'graph.c',
  'report.c',
  'view.c',
)
