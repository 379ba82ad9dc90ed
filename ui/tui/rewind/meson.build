tui_rewind_sources = files(
  'actions.c',
  'clock_text.c',
  'draw.c',
  'keys.c',
  'rewind.c',
  'saving.c',
  'search.c',
  'view_modal.c',
)
