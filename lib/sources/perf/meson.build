lib_sources += files(
  'perf.c',
)
subdir('events')
subdir('header')
subdir('plan')
subdir('records')
lib_deps += [dependency('libtraceevent'), dependency('libzstd'), dependency('zlib')]
