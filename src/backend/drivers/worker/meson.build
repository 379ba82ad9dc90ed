backend_sources += files('driver.c', 'previews.c', 'sandboxes.c', 'snapshots.c', 'tokens.c')
