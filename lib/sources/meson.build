lib_sources += files(
  'source.c',
)
subdir('perf')
subdir('sidecar')
