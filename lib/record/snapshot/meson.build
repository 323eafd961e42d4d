lib_sources += files(
  'descriptors.c',
  'lock_owners.c',
  'lock_words.c',
  'sockets.c',
  'taker.c',
  'threads.c',
)
