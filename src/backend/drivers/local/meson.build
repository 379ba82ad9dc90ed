backend_sources += files('local.c', 'network.c', 'snapshots.c')
