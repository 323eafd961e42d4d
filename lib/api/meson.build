lib_sources += files('recording.c')
public_sources = files('public.c')
symbol_list = files('libwaitreport.map')
