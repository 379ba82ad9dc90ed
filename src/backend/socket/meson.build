socket_sources = files('link.c', 'socket.c')
