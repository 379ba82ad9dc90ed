loop_needs = [base_dep, libuv]
loop_lib = static_library(
  'loop',
  'child.c',
  'data_dir.c',
  'descriptor.c',
  'fd_reader.c',
  'fd_writer.c',
  'file_piece.c',
  'folder_watch.c',
  'loop.c',
  'scope.c',
  'timer.c',
  'watch.c',
  'work.c',
  c_args: '-DDUNEMUX_DATADIR="@0@"'.format(get_option('prefix') / get_option('datadir') / 'dunemux'),
  dependencies: loop_needs,
)
loop_dep = declare_dependency(link_with: loop_lib, dependencies: loop_needs)
