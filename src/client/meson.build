subdir('endpoints')
subdir('rewind')
subdir('script')
subdir('share')
subdir('transfer')

client_needs = [dependency('threads'), term_dep, store_dep, net_dep, backend_dep, libcurl, libsodium, liblz4, zlib, share_needs]
client_lib = static_library(
  'client',
  'attachment.c',
  'attention/alerts.c',
  'attention/attention.c',
  'attention/lookout.c',
  'attention/questions.c',
  'client.c',
  'echo.c',
  'inventory.c',
  'lifetime.c',
  'loss.c',
  'manage.c',
  'match.c',
  'poller.c',
  'ports/forward.c',
  'ports/watch.c',
  'processes/arrange.c',
  'processes/stop.c',
  'processes/tree.c',
  'ref.c',
  'resolve.c',
  'shipped.c',
  'start.c',
  'stream/backoff.c',
  'stream/connection.c',
  'stream/outbox.c',
  'stream/replay.c',
  'stream/size_watch.c',
  'stream/sizer.c',
  'stream/stream.c',
  'stream/text.c',
  'task.c',
  'thread.c',
  'worker_project.c',
  'url.c',
  endpoints_sources,
  script_sources,
  rewind_sources,
  share_sources,
  transfer_sources,
  c_args: '-DDUNEMUX_DATADIR="@0@"'.format(get_option('prefix') / get_option('datadir') / 'dunemux'),
  dependencies: client_needs,
)
client_dep = declare_dependency(link_with: client_lib, dependencies: client_needs)
