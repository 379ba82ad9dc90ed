backend_sources = files(
  'backend.c',
  'buckets.c',
  'contents.c',
  'dispatch.c',
  'files.c',
  'inspect.c',
  'jobs.c',
  'link.c',
  'network.c',
  'sandbox_copy.c',
  'sandboxes.c',
  'size_watch.c',
  'snapshots.c',
  'tokens.c',
  'trees.c',
)
subdir('wire')
subdir('drivers')

backend_needs = [record_dep, tar_dep, server_dep, store_dep, net_dep, remote_dep, zlib]
backend_lib = static_library('backend', backend_sources, dependencies: backend_needs)
backend_dep = declare_dependency(link_with: backend_lib, dependencies: backend_needs)
