client_sources += files(
  'backoff.c',
  'connection.c',
  'outbox.c',
  'stream.c',
  'text.c',
)
