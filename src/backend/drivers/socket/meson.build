backend_sources += files('driver.c', 'link.c', 'share.c')
