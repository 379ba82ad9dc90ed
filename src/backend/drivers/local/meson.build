backend_sources += files('local.c', 'snapshots.c')
