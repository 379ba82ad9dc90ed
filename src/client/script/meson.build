client_sources += files('capture.c', 'observer.c', 'send.c', 'sighting.c', 'wait.c')
