lib_sources += files(
  'causes.c',
  'children.c',
  'idleness.c',
  'peers.c',
  'queueing.c',
  'retries.c',
)
