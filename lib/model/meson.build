lib_sources += files(
  'sample.c',
  'snapshot.c',
  'words.c',
)
