lib_sources += files(
  'kernel_clues.c',
  'subsystems.c',
  'syscall_names.c',
  'task_state.c',
)
lib_deps += dependency('libseccomp')
