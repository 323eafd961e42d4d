feeder_dep = declare_dependency(
  link_with: static_library('feeder', 'feeder.c', dependencies: mock_dep),
  dependencies: mock_dep,
)

foreach suite : ['compression', 'flight', 'intake', 'kernel', 'questions', 'stalls']
  test('record-own-' + suite, executable('test-' + suite, suite + '.c', dependencies: feeder_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach

subjects = executable('subjects', 'subjects.c', kwargs: as_subject)
test('record-own-live', find_program('live.sh'), args: [waitreport_exe, subjects], timeout: 300)
foreach runtime : ['go', 'java', 'node']
  test('record-own-' + runtime, find_program('runtimes.sh'), args: [waitreport_exe, runtime], timeout: 300)
endforeach
