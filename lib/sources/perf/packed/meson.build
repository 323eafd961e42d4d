lib_sources += files(
  'facts.c',
  'section.c',
)
