foreach suite : ['helpers']
  test('base-' + suite, executable('test-' + suite, suite + '.c', dependencies: support_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach
