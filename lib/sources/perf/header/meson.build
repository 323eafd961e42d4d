lib_sources += files(
  'attr.c',
  'command.c',
  'features.c',
  'foreign.c',
  'header.c',
  'input.c',
  'key.c',
  'record_options.c',
  'simpleperf.c',
  'spool.c',
  'tool_records.c',
  'tracing.c',
)
