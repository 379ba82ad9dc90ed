tui_process_sources = files(
  'ports.c',
  'processes.c',
  'tree_view.c',
)
