backend_sources += files(
  'files.c',
  'helper.c',
  'inspect.c',
  'jobs.c',
  'listing.c',
  'names.c',
  'parcel.c',
  'sandboxes.c',
  'script.c',
  'staged.c',
  'trees.c',
  'tunnels.c',
)
