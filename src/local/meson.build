local_needs = [net_dep, proto_dep]
local_lib = static_library(
  'local',
  'daemon.c',
  'doorway.c',
  'folder.c',
  'furnish.c',
  'internet.c',
  'isolation.c',
  'launch.c',
  'lifecycle.c',
  'local.c',
  'process.c',
  'programs.c',
  'run.c',
  'settings.c',
  'tree.c',
  c_args: '-DDUNEMUX_BINDIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
  dependencies: local_needs,
)
local_dep = declare_dependency(link_with: local_lib, dependencies: local_needs)
