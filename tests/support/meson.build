support_deps = [check_dep, internal_dep, dependency('libzstd')]
support_include = include_directories('..')

support_lib = static_library('support',
  'builder.c',
  'builder-formats.c',
  'builder-samples.c',
  'builder-save.c',
  'command.c',
  'records.c',
  'sidecar.c',
  'simulator.c',
  'simulator-judge.c',
  'simulator-observe.c',
  'simulator-perf.c',
  'spans.c',
  'suite.c',
  'table.c',
  'tracepoints.c',
  'views.c',
  c_args: [
    '-DCOMMAND_FOLDER="@0@"'.format(meson.project_build_root() / 'tools/waitreport'),
    '-DFIXTURES_FOLDER="@0@"'.format(meson.project_source_root() / 'tests/fixtures'),
  ],
  include_directories: support_include,
  dependencies: support_deps,
)
support_dep = declare_dependency(
  link_with: support_lib,
  include_directories: support_include,
  dependencies: support_deps,
)
