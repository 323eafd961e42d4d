lib_sources += files(
  'purposes.c',
  'stalls.c',
  'whereabouts.c',
)
