lib_sources += files(
  'attr.c',
  'command.c',
  'features.c',
  'header.c',
  'input.c',
  'simpleperf.c',
  'spool.c',
  'tool_records.c',
  'tracing.c',
)
