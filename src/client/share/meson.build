client_sources += files(
  'page.c',
  'relay.c',
  'relay_message.c',
  'relay_server.c',
  'routes.c',
  'viewer_counts.c',
)
