local_sources = files(
  'change.c',
  'git/directories.c',
  'git/identity.c',
  'launch/agent_socket.c',
  'launch/bubblewrap.c',
  'launch/etc.c',
  'launch/home_links.c',
  'launch/internet.c',
  'launch/isolation.c',
  'launch/launch.c',
  'launch/populate.c',
  'launch/project.c',
  'launch/with.c',
  'lifecycle.c',
  'operation.c',
  'report.c',
  'snapshot_files.c',
  'storage/folder.c',
  'storage/run.c',
  'storage/settings.c',
  'system/clone_tree.c',
  'system/daemon.c',
  'system/process.c',
)
if not get_option('local')
  local_sources = files('absent.c')
endif

local_needs = [tree_dep, loop_dep]
local_lib = static_library(
  'local',
  local_sources,
  'local.c',
  'system/path_set.c',
  'system/programs.c',
  'system/remove_tree.c',
  'tools/credentials.c',
  c_args: '-DDUNEMUX_BINDIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
  dependencies: local_needs,
)
local_dep = declare_dependency(link_with: local_lib, dependencies: local_needs)
