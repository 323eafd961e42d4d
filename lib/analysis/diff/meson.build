lib_sources += files(
  'diff.c',
  'gate.c',
  'spread.c',
  'view.c',
)
lib_deps += cc.find_library('m')
