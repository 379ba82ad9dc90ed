backend_sources += files(
  'api_error.c',
  'endpoint.c',
  'flow_window.c',
  'frame_decoder.c',
  'link_socket.c',
  'log_link.c',
  'record_link.c',
  'request.c',
  'sandbox_api.c',
  'secrets.c',
  'stored_state.c',
  'terminal_link.c',
)
