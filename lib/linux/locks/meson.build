lib_sources += files('kinds.c')
