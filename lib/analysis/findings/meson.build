lib_sources += files(
  'findings.c',
  'groups.c',
  'latencies.c',
  'sentences.c',
  'writer.c',
)
