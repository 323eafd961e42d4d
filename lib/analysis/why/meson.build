lib_sources += files(
  'findings.c',
  'history.c',
  'path.c',
  'route.c',
  'view.c',
  'why.c',
)
