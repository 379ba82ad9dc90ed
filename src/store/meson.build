store_uses = [base_dep, inih, jansson]
store_lib = static_library(
  'store',
  'config.c',
  'config_settings.c',
  'config_syntax.c',
  'plain_text.c',
  'remembered.c',
  'state_file.c',
  dependencies: store_uses,
)
store_dep = declare_dependency(link_with: store_lib, dependencies: store_uses)
