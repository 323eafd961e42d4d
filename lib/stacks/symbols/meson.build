lib_sources += files(
  'demangle.c',
  'elf_symbols.c',
  'jitdump.c',
  'kallsyms.c',
  'keeper.c',
  'kernel.c',
  'lines.c',
  'lookup.c',
  'namer.c',
  'short_list.c',
  'table.c',
  'text_table.c',
  'variables.c',
  'witnesses.c',
)
subdir('providers')
