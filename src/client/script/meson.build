client_sources += files('capture.c', 'observer.c', 'send.c', 'text_watch.c', 'wait.c')
