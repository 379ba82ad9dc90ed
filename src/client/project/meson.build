client_sources += files('folders.c', 'project.c', 'setup.c')
