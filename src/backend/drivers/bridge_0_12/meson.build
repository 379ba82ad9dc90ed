backend_sources += files(
  'exec.c',
  'exit_mark.c',
  'jobs.c',
  'process_link.c',
  'records.c',
  'runner.c',
  'sandboxes.c',
  'session_link.c',
  'start.c',
)
