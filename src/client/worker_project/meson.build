client_sources += files('worker_project.c')
