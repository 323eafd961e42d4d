lib_sources += files('plan.c')
