client_sources += files('inventory.c')
