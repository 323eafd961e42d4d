lib_sources += files('alloc.c', 'conveyor.c', 'diag.c', 'error.c', 'file.c', 'intern.c', 'map.c', 'thread.c')
lib_deps += dependency('libxxhash').partial_dependency(compile_args: true, includes: true)
