lib_sources += files(
  'dumps.c', 'effects.c', 'files.c', 'kinds.c', 'listed.c', 'open_files.c', 'operations.c', 'replay.c',
  'sockets.c', 'tables.c', 'targets.c',
)
