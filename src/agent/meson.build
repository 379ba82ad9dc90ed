subdir('trees')

agent_needs = [tree_dep, server_dep]
agent_lib = static_library(
  'agent',
  'agent.c',
  'files/hashing.c',
  'files/opening.c',
  'files/sweeper.c',
  'files/uploads.c',
  'jobs/family.c',
  'jobs/procfs.c',
  'jobs/roster.c',
  'jobs/sockets.c',
  'jobs/spawn.c',
  'jobs/task.c',
  'routes/archives.c',
  'routes/browse.c',
  'routes/call.c',
  'routes/census.c',
  'routes/download.c',
  'routes/jobs.c',
  'routes/launch.c',
  'routes/logs.c',
  'routes/past.c',
  'routes/ports.c',
  'routes/router.c',
  'routes/sandbox.c',
  'routes/upload.c',
  'workspace.c',
  trees_sources,
  dependencies: agent_needs,
)
agent_dep = declare_dependency(link_with: agent_lib, dependencies: agent_needs)

agent_exe = executable('dunemux-agent', 'main.c', dependencies: agent_dep, install: true)
