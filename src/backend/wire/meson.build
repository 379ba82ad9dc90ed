backend_sources += files(
  'api_error.c',
  'conduit.c',
  'endpoint.c',
  'log_link.c',
  'request.c',
  'sandbox_api.c',
  'socket_link.c',
  'translator.c',
  'window.c',
)
