foreach name : ['backlog', 'feed', 'past']
  test(
    'feed-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [feed_dep, test_dep]),
    suite: 'unit',
  )
endforeach
