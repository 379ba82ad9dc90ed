client_sources += files('alerts.c', 'attention.c', 'tracker.c')
