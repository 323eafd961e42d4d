lib_sources += files(
  'filter.c',
  'matches.c',
  'name_table.c',
  'pools.c',
  'profile.c',
  'scope.c',
  'short_chains.c',
  'stats.c',
  'summary.c',
  'sums.c',
  'throttling.c',
)
