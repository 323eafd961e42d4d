foreach suite : ['query', 'recording']
  test('api-' + suite,
    executable('test-api-' + suite, suite + '.c', dependencies: support_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach
