# Rules of the project, as tests.
public_header = files('../../lib/include/waitreport/waitreport.h')
compiler = cc.cmd_array()

test('project-layers', find_program('layers.sh'), args: meson.project_source_root())
test('project-layers-breaches', find_program('layers-breaches.sh'))
test('project-exports', find_program('exports.sh'), args: [libwaitreport, public_header, compiler])
test('project-manual', find_program('manual.sh'), args: [waitreport_exe, manual_source])
test('project-completion', find_program('completion.sh'), args: [waitreport_exe, completion_source])
test('project-header-c99', find_program('env'),
  args: [compiler, '-std=c99', '-pedantic-errors', '-Wall', '-Wextra', '-Werror', '-fsyntax-only',
    public_header],
)

# A library that was built with sanitizers needs a client that has them too.
sanitizers = get_option('b_sanitize') == 'none' ? [] : '-fsanitize=' + get_option('b_sanitize')
test('project-install', find_program('install.sh'),
  args: [find_program('meson').full_path(), meson.project_build_root(), meson.project_source_root(),
    compiler, sanitizers],
  depends: [libwaitreport, waitreport_exe],
  timeout: 120,
)

# Built here as well, so that the compiler's warnings and the linters cover it.
executable('example', example_source, include_directories: lib_include, link_with: libwaitreport)
