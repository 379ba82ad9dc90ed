client_sources += files(
  'address.c',
  'credentials.c',
  'edit.c',
  'endpoints.c',
  'keyring.c',
  'source.c',
  'url.c',
)
