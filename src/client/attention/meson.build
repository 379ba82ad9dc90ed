client_sources += files('alerts.c', 'attention.c', 'claims.c', 'tracker.c')
