client_sources += files(
  'chapter.c',
  'export.c',
  'job_past.c',
  'journal.c',
  'past_search.c',
  'player.c',
  'record.c',
  'recorder.c',
  'recording.c',
  'timeline.c',
)
