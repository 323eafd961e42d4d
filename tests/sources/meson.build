foreach suite : [
  'perf-coverage',
  'perf-files',
  'perf-foreign',
  'perf-formats',
  'perf-pauses',
  'perf-records',
  'perf-simulated',
  'perf-spans', 'perf-targets',
]
  test('sources-' + suite, executable('test-' + suite, suite + '.c', dependencies: support_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach
