agent_needs = [tree_dep, server_dep]
agent_lib = static_library(
  'agent',
  'agent.c',
  'files/opening.c',
  'jobs/family.c',
  'jobs/procfs.c',
  'jobs/roster.c',
  'jobs/sockets.c',
  'jobs/spawn.c',
  'jobs/task.c',
  'routes/archives.c',
  'routes/call.c',
  'routes/census.c',
  'routes/files/arrange.c',
  'routes/files/download.c',
  'routes/files/inspect.c',
  'routes/files/request.c',
  'routes/files/upload.c',
  'routes/jobs.c',
  'routes/launch.c',
  'routes/logs.c',
  'routes/past.c',
  'routes/ports.c',
  'routes/router.c',
  'routes/sandbox.c',
  'workspace.c',
  dependencies: agent_needs,
)
agent_dep = declare_dependency(link_with: agent_lib, dependencies: agent_needs)

agent_exe = executable('dunemux-agent', 'main.c', dependencies: agent_dep, install: true)
