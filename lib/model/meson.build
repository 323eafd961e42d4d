lib_sources += files(
  'words.c',
)
