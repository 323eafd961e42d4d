foreach suite : ['deadlocks', 'files', 'kinds', 'rows', 'turns']
  test('analysis-locks-' + suite,
    executable('test-' + suite, suite + '.c', dependencies: stage_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach
