lib_sources += files(
  'catalog.c',
  'futex.c',
  'graph.c',
  'locks.c',
  'quality.c',
  'report.c',
  'stats.c',
  'study.c',
  'summary.c',
  'sums.c',
  'waits.c',
)
