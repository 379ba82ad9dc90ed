client_sources += files('forward.c', 'login.c', 'peer_@0@.c'.format(host_flavour), 'watch.c')
