client_sources = []
subdir('attachment')
subdir('attention')
subdir('changes')
subdir('code')
subdir('core')
subdir('endpoints')
subdir('inventory')
subdir('manage')
subdir('network')
subdir('monitor')
subdir('ports')
subdir('processes')
subdir('project')
subdir('rewind')
subdir('script')
subdir('share')
subdir('start')
subdir('stream')
subdir('transfer')
subdir('worker_project')

client_needs = [
  dependency('threads'), term_dep, feed_dep, server_dep, store_dep, net_dep, backend_dep,
  libsodium, liblz4, zlib,
]
client_lib = static_library(
  'client',
  client_sources,
  dependencies: client_needs,
)
client_dep = declare_dependency(link_with: client_lib, dependencies: client_needs)
