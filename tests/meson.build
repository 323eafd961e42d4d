check_dep = dependency('check')

subdir('support')
subdir('stacks')

# Each is a file of TEST() functions.
suites = [
  'base',
  'reader-files',
  'reader-records',
]
foreach suite : suites
  test(suite, executable('test-' + suite, suite + '.c', dependencies: support_dep),
    timeout: 300,
  )
endforeach
