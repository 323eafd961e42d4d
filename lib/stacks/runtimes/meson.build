lib_sources += files(
  'go_table.c',
  'jvm.c',
  'jvm_code.c',
  'jvm_tables.c',
)
