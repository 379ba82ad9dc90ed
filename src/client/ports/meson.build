client_sources += files('forward.c', 'watch.c')
