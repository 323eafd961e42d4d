test('api', executable('test-api', 'api.c', dependencies: support_dep),
  depends: waitreport_exe,
  timeout: 300,
)
