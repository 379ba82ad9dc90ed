store_needs = [base_dep, proto_dep, search_dep, jansson, libsodium]
store_lib = static_library(
  'store',
  'config.c',
  'config_settings.c',
  'config_syntax.c',
  'endpoint_file.c',
  'env_file.c',
  'key_store.c',
  'named_secrets.c',
  'plain_text.c',
  'profiles.c',
  'project_file.c',
  'remembered.c',
  'secret.c',
  'state_file.c',
  dependencies: store_needs,
)
store_dep = declare_dependency(link_with: store_lib, dependencies: store_needs)
