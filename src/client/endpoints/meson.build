client_sources += files(
  'access.c',
  'address.c',
  'credential_source.c',
  'credentials.c',
  'edit.c',
  'endpoints.c',
  'keyring.c',
  'stored_secrets.c',
  'url.c',
  'use_and_remove.c',
)
