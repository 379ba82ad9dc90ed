cli_sources += files('backup.c', 'copying.c', 'cp.c', 'mount.c', 'restore.c', 'snapshot.c')
