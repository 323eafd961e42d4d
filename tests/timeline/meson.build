foreach suite : ['evidence', 'simulated', 'threads', 'wakers']
  test('timeline-' + suite, executable('test-' + suite, suite + '.c', dependencies: support_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach
