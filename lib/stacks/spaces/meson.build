lib_sources += files(
  'layout.c',
  'maps.c',
  'spaces.c',
)
