mock_dep = declare_dependency(
  link_with: static_library('mock-machine', 'machine.c',
    c_args: '-DMOCK_PERF="@0@"'.format(meson.current_source_dir() / 'mock-perf'),
    dependencies: support_dep,
  ),
  dependencies: support_dep,
)

foreach suite : ['cgroups', 'library', 'owners', 'pack', 'plans', 'runs', 'sidecar', 'summary']
  test('record-' + suite, executable('test-' + suite, suite + '.c', dependencies: mock_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach

# Not instrumented, so that its descriptors and stacks are the same in every kind of build.
as_subject = {
  'dependencies': dependency('threads'),
  'c_args': ['-fomit-frame-pointer', '-fno-optimize-sibling-calls'],
  'override_options': ['b_sanitize=none', 'b_coverage=false', 'optimization=2'],
}
waiters = executable('waiters', 'waiters.c', kwargs: as_subject)
test('record-live', find_program('live.sh'), args: [waitreport_exe, waiters], timeout: 300)

subdir('own')
