foreach suite : ['helpers']
  test('base-' + suite, executable('test-' + suite, suite + '.c', dependencies: support_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach

if get_option('b_sanitize') != 'none' or not cc.has_function('__libc_malloc') or cc.sizeof('long') != 8
  test('base-memory', find_program('sh'),
    args: ['-c', 'echo "Skipped: it replaces the allocator of a 64-bit glibc, as sanitizers do"; exit 77'],
  )
  subdir_done()
endif

starve = shared_module('starve', 'starve.c',
  dependencies: [
    dependency('libtraceevent').partial_dependency(compile_args: true, includes: true),
    cc.find_library('dl', required: false),
  ],
  override_options: ['b_coverage=false', 'b_lto=false'],
)
test('base-memory',
  executable('test-memory', 'memory.c',
    c_args: '-DSTARVE="@0@"'.format(starve.full_path()),
    dependencies: support_dep,
  ),
  depends: [waitreport_exe, starve],
  timeout: 300,
)
