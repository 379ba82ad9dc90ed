client_sources += files(
  'client.c',
  'data_dir.c',
  'match.c',
  'questions.c',
  'ref.c',
  'refresher.c',
  'resolve.c',
  'task.c',
)
