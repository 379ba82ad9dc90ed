local_sources = files(
  'buckets/attach.c',
  'buckets/pending.c',
  'buckets/rclone.c',
  'change.c',
  'git/directories.c',
  'git/identity.c',
  'launch/agent_socket.c',
  'launch/bubblewrap.c',
  'launch/disowned_usr.c',
  'launch/etc.c',
  'launch/etc_copy.c',
  'launch/gateway.c',
  'launch/gateway_setup.c',
  'launch/guards.c',
  'launch/home_links.c',
  'launch/internet.c',
  'launch/isolation.c',
  'launch/launch.c',
  'launch/mounts.c',
  'launch/populate.c',
  'launch/project.c',
  'launch/with.c',
  'lifecycle.c',
  'limits/limits.c',
  'limits/systemd_scope.c',
  'operation.c',
  'report.c',
  'snapshot_files.c',
  'storage/folder.c',
  'storage/records.c',
  'storage/run.c',
  'storage/settings.c',
  'system/clone_tree.c',
  'system/daemon.c',
  'system/process.c',
)
local_needs = [tree_dep, loop_dep]
if get_option('local')
  local_needs += [gateway_dep, store_dep, dependency('libmd', static: true)]
  generate_filter = executable(
    'generate-filter',
    'limits/generate_filter.c',
    c_args: ['-D_GNU_SOURCE', '-Wno-missing-field-initializers'],
    dependencies: dependency('libseccomp', native: true),
    native: true,
    override_options: ['b_sanitize=none'],
  )
  local_sources += custom_target(
    output: 'syscall_filters.h',
    command: [generate_filter, host_machine.cpu_family()],
    capture: true,
  )
endif
if not get_option('local')
  local_sources = files('absent.c')
endif

local_lib = static_library(
  'local',
  local_sources,
  'local.c',
  'system/path_set.c',
  'system/programs.c',
  'system/remove_tree.c',
  'tools/credentials.c',
  'tools/search.c',
  c_args: '-DDUNEMUX_BINDIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
  dependencies: local_needs,
)
local_dep = declare_dependency(link_with: local_lib, dependencies: local_needs)
