# Nothing is compiled here: users deploy this project with wrangler, which builds it.
worker_project = custom_target(
  'worker-project',
  output: 'project',
  command: [find_program('assemble.sh'), meson.project_source_root(), meson.project_version(), '@OUTPUT@'],
  # `dunemux worker init` adds one of these to the project.
  depends: static_agents,
  build_by_default: true,
  build_always_stale: true,
)
meson.add_install_script(
  'install.sh',
  worker_project,
  get_option('datadir') / 'dunemux/worker',
)
