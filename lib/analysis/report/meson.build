lib_sources += files(
  'graph.c',
  'recursion.c',
  'report.c',
  'view.c',
)
