backend_sources += files(
  'files.c',
  'gzip_download.c',
  'inspect.c',
  'jobs.c',
  'listing.c',
  'names.c',
  'sandboxes.c',
  'script.c',
  'script_text.c',
  'tar_layout.c',
  'trees.c',
  'tunnels.c',
)
