lib_sources += files(
  'history.c',
  'parts.c',
  'path.c',
  'route.c',
  'subject.c',
  'thinning.c',
  'view.c',
  'walk.c',
  'why.c',
)
subdir('rules')
