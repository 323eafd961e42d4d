lib_sources += files(
  'options.c',
  'query.c',
  'rows.c',
  'settings.c',
  'spans.c',
)
symbol_list = files('libwaitreport.map')
