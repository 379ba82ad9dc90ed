share_sources = files('audience.c', 'board.c', 'page.c', 'parcel.c', 'relay.c', 'routes.c')
share_needs = [feed_dep, server_dep, dependency('threads')]
