copy_needs = [widgets_dep]
copy_lib = static_library(
  'copy',
  'copy_actions.c',
  'copy_keys.c',
  'copy_mode.c',
  'copy_mouse.c',
  'finder.c',
  'motion.c',
  'selection.c',
  'url_picker.c',
  'view.c',
  include_directories: ui_inc,
  dependencies: copy_needs,
)
copy_dep = declare_dependency(
  include_directories: ui_inc,
  link_with: copy_lib,
  dependencies: copy_needs,
)
