rig_dep = declare_dependency(
  link_with: static_library('rig', 'elf-writer.c', 'rig.c', dependencies: support_dep),
  dependencies: support_dep,
)

foreach suite : ['architectures', 'go', 'jvm', 'kernel', 'providers', 'spaces', 'symbols', 'unusual']
  test('stacks-' + suite, executable('test-' + suite, suite + '.c', dependencies: rig_dep),
    depends: waitreport_exe,
    timeout: 300,
  )
endforeach

if host_machine.cpu_family() != 'x86_64'
  message('The comparison with libdwfl is left out: its subject steps through x86-64 code')
  subdir_done()
endif

# The subject is the same in every kind of build: optimized, with DWARF, and not instrumented.
plain = ['b_sanitize=none', 'b_coverage=false', 'b_lto=false', 'optimization=2', 'debug=true']
subjects = [
  shared_module('stepper-plugin', 'stepper-plugin.c', name_prefix: '', override_options: plain),
]
steppers = []
foreach linker : ['bfd', 'gold', 'lld', 'mold']
  if not cc.has_link_argument('-fuse-ld=' + linker)
    continue
  endif
  foreach kind, flags : {'pie': ['-fPIE', '-pie'], 'fixed': ['-fno-PIE', '-no-pie']}
    name = 'stepper-@0@-@1@'.format(linker, kind)
    steppers += '"@0@"'.format(name)
    subjects += executable(name, 'stepper.c',
      c_args: flags[0],
      link_args: [flags[1], '-fuse-ld=' + linker, '-Wl,-z,lazy'],
      dependencies: [dependency('threads'), cc.find_library('dl', required: false)],
      override_options: plain,
    )
  endforeach
endforeach

test('stacks-oracle',
  executable('test-oracle', 'oracle.c',
    c_args: [
      '-DBUILD_FOLDER="@0@"'.format(meson.current_build_dir()),
      '-DSTEPPER_SOURCE="@0@"'.format(meson.current_source_dir() / 'stepper.c'),
      '-DSTEPPERS=' + ','.join(steppers),
    ],
    dependencies: rig_dep,
  ),
  depends: subjects,
  timeout: 300,
)
