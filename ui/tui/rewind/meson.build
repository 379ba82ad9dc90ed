tui_rewind_sources = files(
  'actions.c',
  'clock_text.c',
  'draw.c',
  'files.c',
  'keys.c',
  'rewind.c',
  'search.c',
  'view_modal.c',
)
