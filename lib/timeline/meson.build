lib_sources += files(
  'delays.c',
  'delivery.c',
  'dispatch.c',
  'glimpses.c',
  'identity.c',
  'lifetimes.c',
  'pairing.c',
  'queries.c',
  'retold.c',
  'snapshot.c',
  'spans.c',
  'syscalls.c',
  'timeline.c',
  'unreadable.c',
  'wakers.c',
)
subdir('state')
