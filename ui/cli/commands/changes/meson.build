cli_sources += files('apply.c', 'checkpoint.c', 'diff.c', 'reporting.c', 'sync.c')
