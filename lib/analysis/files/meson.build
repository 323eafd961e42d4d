lib_sources += files(
  'dumps.c',
  'effects.c',
  'files.c',
  'kinds.c',
  'open_files.c',
  'operations.c',
  'replay.c',
  'snapshot.c',
  'sockets.c',
  'tables.c',
  'targets.c',
)
