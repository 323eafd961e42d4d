lib_sources += files(
  'filter.c',
  'matches.c',
  'name_table.c',
  'profile.c',
  'scope.c',
  'stats.c',
  'summary.c',
  'sums.c',
)
