lib_sources += files(
  'findings.c',
  'groups.c',
)
