backend_sources += files(
  'conduit.c',
  'endpoint.c',
  'known_kind.c',
  'log_link.c',
  'refusal.c',
  'request.c',
  'socket_link.c',
  'stock.c',
  'translator.c',
  'window.c',
)
