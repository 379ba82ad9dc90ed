backend_sources += files('link.c', 'share.c', 'socket.c')
