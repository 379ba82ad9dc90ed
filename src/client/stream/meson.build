client_sources += files(
  'backoff.c',
  'connection.c',
  'outbox.c',
  'replay.c',
  'sizer.c',
  'stream.c',
  'text.c',
)
