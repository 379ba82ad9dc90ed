command_lib = static_library('command', 'chain.c', 'parser.c', include_directories: ui_inc, dependencies: base_dep)
command_dep = declare_dependency(include_directories: ui_inc, link_with: command_lib, dependencies: base_dep)
