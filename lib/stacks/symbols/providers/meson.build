lib_sources += files(
  'debug_file.c',
  'elf.c',
  'embedded.c',
  'kallsyms.c',
  'list.c',
  'perf_map.c',
)
