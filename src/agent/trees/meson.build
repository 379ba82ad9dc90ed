trees_sources = files('arrange.c', 'bundles.c', 'chore.c', 'survey.c')
