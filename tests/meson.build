check_dep = dependency('check')

subdir('support')
subdir('project')
subdir('record')
subdir('stacks')

# Each is a file of TEST() functions.
suites = [
  'api',
  'base',
  'command-output',
  'command-usage',
  'cpu',
  'damage',
  'diff',
  'export',
  'flamegraph',
  'files',
  'files-sockets',
  'formats',
  'locks',
  'page',
  'pprof',
  'reader-files',
  'reader-records',
  'recordings',
  'scale',
  'syscalls',
  'threads',
  'timeline-evidence',
  'timeline-lives',
  'timeline-simulated',
  'wakers',
  'why',
  'why-simulated',
]
foreach suite : suites
  test(suite, executable('test-' + suite, suite + '.c', dependencies: support_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach
