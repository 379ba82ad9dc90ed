http_parser = cc.find_library('http_parser', has_headers: 'http_parser.h')
gateway_needs = [dependency('threads'), proto_dep, http_parser, libssl, libcrypto]
gateway_lib = static_library(
  'gateway',
  'connections.c',
  'control.c',
  'entrance.c',
  'gateway.c',
  'inside/dns.c',
  'inside/names.c',
  'inside/namespace.c',
  'inside/resets.c',
  'inside/routes.c',
  'outside/dial.c',
  'outside/private_ranges.c',
  'outside/proxy.c',
  'policy.c',
  'relay.c',
  'requests.c',
  'secrets/authority.c',
  'secrets/placeholder.c',
  'secrets/tls.c',
  'traffic_log.c',
  dependencies: gateway_needs,
)
gateway_dep = declare_dependency(link_with: gateway_lib, dependencies: gateway_needs)
