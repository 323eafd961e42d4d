foreach suite : [
  'damage',
  'destinations',
  'export',
  'filters',
  'flamegraph',
  'output',
  'pprof',
  'recordings',
  'recursion',
  'scale',
  'usage',
  'wakers',
]
  test('tools-' + suite, executable('test-' + suite, suite + '.c', dependencies: support_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach

test('tools-threaded',
  executable('test-threaded', 'threaded.c',
    link_args: '-Wl,--wrap=pthread_create',
    dependencies: support_dep,
  ),
  depends: waitreport_exe,
  timeout: 300,
)

test_page = executable('test-page', 'page.c', dependencies: stage_dep)
foreach browser : ['chromium', 'firefox']
  test('tools-page-' + browser, test_page,
    depends: waitreport_exe,
    env: {'BROWSER_NAME': browser},
    suite: 'browsers',
    priority: 1, # Started last, it would leave the other cores idle.
    timeout: 600,
  )
endforeach
