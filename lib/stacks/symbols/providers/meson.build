lib_sources += files(
  'debug_file.c',
  'elf.c',
  'embedded.c',
  'go.c',
  'java.c',
  'jit_files.c',
  'jitdump.c',
  'kallsyms.c',
  'list.c',
  'mini_debug_info.c',
  'perf_map.c',
)
lib_deps += dependency('liblzma')
