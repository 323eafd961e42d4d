lib_sources += files(
  'findings.c',
  'history.c',
  'path.c',
  'route.c',
  'why.c',
)
