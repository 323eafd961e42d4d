lib_sources += files(
  'perf.c',
)
subdir('events')
subdir('header')
subdir('packed')
subdir('plan')
subdir('records')
subdir('writer')
lib_deps += [dependency('libtraceevent'), dependency('libzstd'), dependency('zlib')]
