# scripts/fuzz configures a build for these: Clang, with every layer instrumented.
command_include = include_directories('../../tools/waitreport')
command_lib = static_library('command', tool_sources,
  c_args: ['-Dmain=command_main', '-Wno-missing-prototypes'],
  include_directories: command_include,
  dependencies: tool_deps,
)

foreach target : ['elf', 'format', 'recording', 'runtimes', 'section', 'sidecar', 'symbols']
  executable('fuzz-' + target, target + '.c', 'fuzz.c',
    include_directories: command_include,
    link_args: '-fsanitize=fuzzer',
    link_with: command_lib,
    dependencies: tool_deps,
  )
endforeach
