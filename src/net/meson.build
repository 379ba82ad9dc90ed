# From here on, `libcurl` is loaded while a local sandbox starts, and not before main.
if get_option('local')
  curl_headers = libcurl.partial_dependency(compile_args: true)
  curl_needs = [curl_headers, cc.find_library('dl', required: false), dependency('threads')]
  libcurl = declare_dependency(
    link_with: static_library('curl_on_demand', 'transport/curl_on_demand.c', dependencies: curl_needs),
    dependencies: curl_needs,
  )
endif

net_needs = [loop_dep, libcurl, libwebsockets]
net_lib = static_library(
  'net',
  'http.c',
  'spare.c',
  'transport/dial.c',
  'transport/dial_error.c',
  'transport/framer.c',
  'transport/hatch_@0@.c'.format(host_flavour),
  'transport/piece_queue.c',
  'transport/route.c',
  'transport/trust.c',
  'transport/tunnel.c',
  'warm_up.c',
  'websocket.c',
  dependencies: net_needs,
)
net_dep = declare_dependency(link_with: net_lib, dependencies: net_needs)
