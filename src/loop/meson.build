loop_needs = [base_dep, libuv]
loop_lib = static_library(
  'loop',
  'child.c',
  'descriptor.c',
  'file_piece.c',
  'folder_watch.c',
  'loop.c',
  'reader.c',
  'scope.c',
  'timer.c',
  'watch.c',
  'work.c',
  'writer.c',
  dependencies: loop_needs,
)
loop_dep = declare_dependency(link_with: loop_lib, dependencies: loop_needs)
