project('waitreport', 'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>=1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DWR_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wconversion', '-Wformat=2', '-Wmissing-prototypes', '-Wold-style-definition',
    '-Wshadow', '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings',
    '-Wno-missing-field-initializers', '-Wno-unused-parameter',
  ),
  language: 'c',
)

subdir('lib')
subdir('tools/waitreport')
subdir('docs')
if get_option('tests')
  subdir('tests')
endif
if get_option('fuzzers')
  subdir('tests/fuzz')
endif
