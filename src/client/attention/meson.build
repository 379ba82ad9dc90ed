client_sources += files('alerts.c', 'attention.c', 'lookout.c')
