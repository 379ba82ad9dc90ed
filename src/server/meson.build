# libwebsockets does not declare the last three, which a static link needs.
server_needs = [dependency('threads'), feed_dep, libwebsockets, libssl, libcrypto, zlib]
server_lib = static_library(
  'server',
  'channel.c',
  'exchange.c',
  'feed_socket.c',
  'listener.c',
  'event_queue_@0@.c'.format(host_flavour),
  'port_pipe.c',
  'read_guard.c',
  'request.c',
  'server.c',
  'timers.c',
  'work.c',
  dependencies: server_needs,
)
server_dep = declare_dependency(link_with: server_lib, dependencies: server_needs)
