widgets_needs = [store_dep, tty_dep]
widgets_lib = static_library(
  'widgets',
  'completion.c',
  'confirm.c',
  'dialog.c',
  'frame.c',
  'fuzzy.c',
  'line_editor.c',
  'list_rows.c',
  'list_view.c',
  'menu.c',
  'progress.c',
  'prompt.c',
  'theme.c',
  include_directories: ui_inc,
  dependencies: widgets_needs,
)
widgets_dep = declare_dependency(
  include_directories: ui_inc,
  link_with: widgets_lib,
  dependencies: widgets_needs,
)
