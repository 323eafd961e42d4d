lib_sources += files(
  'descriptors.c',
  'sockets.c',
  'taker.c',
  'threads.c',
)
