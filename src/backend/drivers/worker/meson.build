backend_sources += files(
  'buckets.c',
  'driver.c',
  'previews.c',
  'sandboxes.c',
  'snapshots.c',
  'tokens.c',
)
