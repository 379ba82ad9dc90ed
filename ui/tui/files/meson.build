tui_files_sources = files(
  'arrange.c',
  'batch.c',
  'browser.c',
  'draft.c',
  'drop.c',
  'dropped_paths.c',
  'editor.c',
  'files.c',
  'preview.c',
  'queue_view.c',
  'side.c',
  'side_draw.c',
)
