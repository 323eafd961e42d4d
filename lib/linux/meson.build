lib_sources += files(
  'architectures.c',
  'arguments.c',
  'chain_sense.c',
  'descriptor_syscalls.c',
  'faults.c',
  'file_kinds.c',
  'futexes.c',
  'kernel_clues.c',
  'pointees.c',
  'registers.c',
  'signatures.c',
  'sockets.c',
  'subsystems.c',
  'syscall_classes.c',
  'syscall_names.c',
  'task_state.c',
)
lib_deps += dependency('libseccomp')

subdir('locks')
