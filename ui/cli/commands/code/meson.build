cli_sources += files('context.c', 'results.c', 'run.c')
