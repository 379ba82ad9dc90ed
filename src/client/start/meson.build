client_sources += files('start.c')
