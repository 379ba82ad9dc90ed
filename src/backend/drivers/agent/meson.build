backend_sources += files('driver.c', 'files.c', 'inspect.c', 'jobs.c', 'records.c')
