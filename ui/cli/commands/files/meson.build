cli_sources += files('backup.c', 'copying.c', 'cp.c', 'restore.c', 'snapshot.c')
