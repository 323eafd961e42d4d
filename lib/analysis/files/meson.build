lib_sources += files(
  'attempts.c',
  'dumps.c',
  'effects.c',
  'fd_tree.c',
  'files.c',
  'open_files.c',
  'replay.c',
  'snapshot.c',
  'sockets.c',
  'tables.c',
  'targets.c',
  'view.c',
)
