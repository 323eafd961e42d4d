tool_sources = files(
  'advice.c',
  'app.c',
  'heading.c',
  'help.c',
  'main.c',
  'messages.c',
  'option_specs.c',
  'options.c',
  'output.c',
  'values.c',
  'formats/graph.c',
  'formats/json.c',
  'formats/safe.c',
  'formats/table.c',
  'formats/text.c',
  'views/info.c',
  'views/info_data.c',
  'views/info_text.c',
  'views/locks.c',
  'views/report.c',
  'views/views.c',
  'views/waits.c',
)

tool_deps = [internal_dep]

waitreport_exe = executable('waitreport', tool_sources,
  dependencies: tool_deps,
  install: true,
)
