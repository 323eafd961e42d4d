events_dep = declare_dependency(
  link_with: static_library('rig', 'rig.c', 'rig-run.c', dependencies: support_dep),
  dependencies: support_dep,
)

foreach suite : ['evidence', 'simulated', 'syscalls', 'threads', 'wakers']
  test('timeline-' + suite, executable('test-' + suite, suite + '.c', dependencies: events_dep),
    timeout: 300,
  )
endforeach
