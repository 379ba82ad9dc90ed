client_sources += files('forward.c', 'login.c', 'watch.c')
