client_sources += files('arrange.c', 'stop.c', 'tree.c')
