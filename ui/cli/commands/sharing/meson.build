cli_sources += files(
  'expose.c',
  'forward.c',
  'play.c',
  'port.c',
  'record.c',
  'share.c',
  'token.c',
  'unexpose.c',
)
