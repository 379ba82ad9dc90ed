client_sources += files(
  'client.c',
  'match.c',
  'poller.c',
  'ref.c',
  'resolve.c',
  'shipped.c',
  'task.c',
)
