foreach suite : [
  'cpu',
  'diff',
  'diff-gate',
  'origins',
  'figures',
  'files',
  'files-faults',
  'files-registers',
  'files-sockets',
  'files-tables',
  'lanes',
  'syscalls',
  'threads',
  'throttling',
  'windows',
]
  test('analysis-' + suite, executable('test-' + suite, suite + '.c', dependencies: support_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach

subdir('why')
subdir('locks')
