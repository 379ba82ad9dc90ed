backend_needs = [base_dep, proto_dep, store_dep, net_dep, local_dep, libsodium]
backend_lib = static_library(
  'backend',
  'backend.c',
  'dispatch.c',
  'jobs.c',
  'link.c',
  'sandboxes.c',
  dependencies: backend_needs,
)
backend_dep = declare_dependency(link_with: backend_lib, dependencies: backend_needs)
