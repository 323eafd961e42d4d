lib_sources += files(
  'cpu.c',
  'turns.c',
  'view.c',
)
