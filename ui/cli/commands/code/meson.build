cli_sources += files('context.c', 'picture.c', 'results.c', 'run.c')
