lib_sources += files('events.c', 'format.c', 'sidecar.c', 'sidecar_text.c',
  'syscall_names.c', 'task_state.c', 'tracepoints.c')
lib_deps += [dependency('libtraceevent'), dependency('libseccomp')]
