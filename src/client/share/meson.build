client_sources += files(
  'page.c',
  'relay.c',
  'relay_message.c',
  'relay_server.c',
  'routes.c',
  'share.c',
  'viewer_counts.c',
)
