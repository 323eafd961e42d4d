lib_sources += files(
  'name_table.c',
  'profile.c',
  'scope.c',
  'stats.c',
  'summary.c',
  'sums.c',
)
