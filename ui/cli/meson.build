# Apart from the rest, so that its tests need no commands.
arguments_lib = static_library(
  'arguments',
  'arguments.c',
  include_directories: ui_inc,
  dependencies: base_dep,
)
arguments_dep = declare_dependency(
  include_directories: ui_inc,
  link_with: arguments_lib,
  dependencies: base_dep,
)
