stage_dep = declare_dependency(
  link_with: static_library('stage', 'stage.c', dependencies: support_dep),
  dependencies: support_dep,
)

foreach suite : ['children', 'findings', 'holders', 'path', 'peers', 'requests', 'servers', 'simulated']
  test('analysis-why-' + suite, executable('test-' + suite, suite + '.c', dependencies: stage_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach
