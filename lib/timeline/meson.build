lib_sources += files(
  'calls.c', 'delays.c', 'dispatch.c', 'gaps.c', 'interrupts.c', 'listed.c', 'lives.c', 'outbox.c', 'pairing.c', 'spans.c',
  'subsystems.c', 'tasks.c', 'timeline.c', 'traits.c', 'wakers.c', 'words.c',
)
