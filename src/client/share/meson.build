client_sources += files('audience.c', 'board.c', 'page.c', 'parcel.c', 'relay.c', 'routes.c')
