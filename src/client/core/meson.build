client_sources += files(
  'client.c',
  'match.c',
  'questions.c',
  'ref.c',
  'refresher.c',
  'resolve.c',
  'task.c',
)
