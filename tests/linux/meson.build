foreach suite : ['facts']
  test('linux-' + suite, executable('test-' + suite, suite + '.c', dependencies: support_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach
