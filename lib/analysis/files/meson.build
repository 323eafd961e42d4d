lib_sources += files(
  'attempts.c',
  'dumps.c',
  'effects.c',
  'faults.c',
  'fd_tree.c',
  'files.c',
  'open_files.c',
  'replay.c',
  'skim.c',
  'snapshot.c',
  'sockets.c',
  'tables.c',
  'targets.c',
  'view.c',
  'wait_targets.c',
)
subdir('connections')
