feed_needs = [proto_dep, term_dep]
feed_lib = static_library(
  'feed',
  'attention.c',
  'backlog.c',
  'feed.c',
  'link_screens.c',
  'past.c',
  'reading.c',
  'subscriber.c',
  dependencies: feed_needs,
)
feed_dep = declare_dependency(link_with: feed_lib, dependencies: feed_needs)
