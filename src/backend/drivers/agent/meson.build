backend_sources += files('files.c', 'inspect.c', 'jobs.c', 'remote.c')
