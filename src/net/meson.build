net_needs = [base_dep, libuv]
net_lib = static_library(
  'net',
  'child.c',
  'loop.c',
  'loop_timer.c',
  'loop_watch.c',
  'scope.c',
  'stream.c',
  'stream_reader.c',
  'stream_writer.c',
  'work.c',
  dependencies: net_needs,
)
net_dep = declare_dependency(link_with: net_lib, dependencies: net_needs)
