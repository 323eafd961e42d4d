lib_sources += files(
  'inspector.c',
  'questions.c',
)
