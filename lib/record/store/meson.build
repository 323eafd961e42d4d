lib_sources += files(
  'store.c',
)
