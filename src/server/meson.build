server_lib = static_library(
  'server',
  'channel.c',
  'events.c',
  'exchange.c',
  'listener.c',
  'request.c',
  'server.c',
  dependencies: [base_dep, libwebsockets],
)
server_dep = declare_dependency(link_with: server_lib, dependencies: [base_dep, libwebsockets])
