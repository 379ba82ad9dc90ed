cli_sources += files('capture.c', 'exec.c', 'logs.c', 'ps.c', 'send.c', 'wait.c')
