client_sources += files('defaults.c', 'start.c', 'variables.c')
