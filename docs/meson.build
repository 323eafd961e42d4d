example_source = files('example.c')
install_data(example_source, install_dir: get_option('datadir') / 'doc/waitreport')

manual_source = files('waitreport.1.scd')
scdoc = find_program('scdoc', required: false)
if scdoc.found()
  custom_target('waitreport.1',
    input: manual_source,
    output: 'waitreport.1',
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
else
  warning('There will be no manual page: install scdoc for one')
endif
