lib_sources += files(
  'futex.c',
  'kernel_clues.c',
  'sockets.c',
  'subsystems.c',
  'syscall_classes.c',
  'syscall_names.c',
  'task_state.c',
)
lib_deps += dependency('libseccomp')
