cli_sources += files(
  'expose.c',
  'forward.c',
  'net.c',
  'play.c',
  'port.c',
  'record.c',
  'share.c',
  'token.c',
  'unexpose.c',
)
