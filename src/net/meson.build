# libcurl is not linked: transport/libcurl.c loads it when it is first needed.
net_needs = [loop_dep, libcurl.partial_dependency(compile_args: true), libwebsockets]
net_lib = static_library(
  'net',
  'http.c',
  'preconnect.c',
  'transport/curl_pipe.c',
  'transport/destination.c',
  'transport/dial.c',
  'transport/dial_error.c',
  'transport/libcurl.c',
  'transport/piece_queue.c',
  'transport/self_socket_@0@.c'.format(host_flavour),
  'transport/trust.c',
  'transport/unix_http.c',
  'transport/ws_codec.c',
  'websocket.c',
  c_args: '-DLIBCURL_FILE="@0@"'.format(host_machine.system() == 'darwin' ? 'libcurl.4.dylib' : 'libcurl.so.4'),
  dependencies: net_needs,
)
net_dep = declare_dependency(link_with: net_lib, dependencies: net_needs)
