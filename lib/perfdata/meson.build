lib_sources += files(
  'attr.c', 'command.c', 'decode.c', 'features.c', 'header.c', 'holes.c', 'input.c', 'merger.c', 'pieces.c',
  'reader.c', 'scanner.c', 'simpleperf.c', 'sorter.c', 'spool.c', 'tool_records.c', 'tracing.c',
)
lib_deps += [dependency('libzstd'), dependency('zlib')]
