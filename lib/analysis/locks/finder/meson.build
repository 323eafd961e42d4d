lib_sources += files(
  'deadlocks.c',
  'file_locks.c',
  'kinds.c',
  'latches.c',
  'owners.c',
  'table.c',
  'turns.c',
  'verdicts.c',
  'words.c',
)
