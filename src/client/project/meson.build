client_sources += files('project.c', 'setup.c')
