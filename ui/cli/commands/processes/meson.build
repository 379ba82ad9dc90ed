cli_sources += files('capture.c', 'events.c', 'exec.c', 'logs.c', 'monitor.c', 'ps.c', 'search.c', 'send.c', 'wait.c')
