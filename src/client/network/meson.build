client_sources += files('traffic_watch.c')
