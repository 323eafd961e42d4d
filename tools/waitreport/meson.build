tool_sources = files(
  'cli/app.c',
  'cli/help.c',
  'cli/main.c',
  'cli/messages.c',
  'cli/option_specs.c',
  'cli/options.c',
  'cli/output.c',
  'cli/run.c',
  'formats/csv.c',
  'formats/folded.c',
  'formats/graph.c',
  'formats/grid.c',
  'formats/heading.c',
  'formats/json.c',
  'formats/json_rows.c',
  'formats/line.c',
  'formats/listing.c',
  'formats/pprof.c',
  'formats/protobuf.c',
  'formats/safe.c',
  'formats/sheet.c',
  'formats/text.c',
  'formats/trace.c',
  'record/options.c',
  'record/record.c',
  'record/signals.c',
  'record/summary.c',
  'views/command.c',
  'views/cpu.c',
  'views/diff.c',
  'views/files.c',
  'views/info.c',
  'views/locks.c',
  'views/profiles.c',
  'views/report.c',
  'views/syscalls.c',
  'views/syscalls_each.c',
  'views/syscalls_subsystems.c',
  'views/threads.c',
  'views/tracing.c',
  'views/waits.c',
  'views/why.c',
)

subdir('page')

tool_deps = [internal_dep, dependency('zlib')]

waitreport_exe = executable('waitreport', tool_sources,
  dependencies: tool_deps,
  install: true,
)

completion_source = files('completion.bash')
install_data(completion_source,
  rename: 'waitreport',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
