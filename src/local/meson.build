local_sources = files(
  'errand.c',
  'folder.c',
  'launch/bubblewrap.c',
  'launch/doorway.c',
  'launch/etc.c',
  'launch/furnish.c',
  'launch/internet.c',
  'launch/isolation.c',
  'launch/launch.c',
  'lifecycle.c',
  'local.c',
  'run.c',
  'settings.c',
  'snapshot_files.c',
  'snapshots.c',
  'system/daemon.c',
  'system/process.c',
  'system/replica.c',
)
if not get_option('local')
  local_sources = files('absent.c')
endif

local_needs = [tree_dep, loop_dep]
local_lib = static_library(
  'local',
  local_sources,
  'programs.c',
  'tree.c',
  c_args: '-DDUNEMUX_BINDIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
  dependencies: local_needs,
)
local_dep = declare_dependency(link_with: local_lib, dependencies: local_needs)
