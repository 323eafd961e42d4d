lib_sources += files(
  'pack.c',
  'packer.c',
  'tasks.c',
)
