lib_sources += files(
  'catalog.c',
  'graph.c',
  'quality.c',
  'report.c',
  'stats.c',
  'study.c',
  'summary.c',
  'sums.c',
  'waits.c',
)
