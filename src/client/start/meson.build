client_sources += files('start.c', 'variables.c')
