lib_sources += files(
  'alloc.c',
  'diag.c',
  'error.c',
  'file.c',
  'intern.c',
  'map.c',
  'parse.c',
  'producer.c',
  'thread.c',
  'words.c',
)
lib_deps += dependency('libxxhash').partial_dependency(compile_args: true, includes: true)
