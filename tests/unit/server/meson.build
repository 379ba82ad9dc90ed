# A source that is linked directly takes the place of its sibling in the library.
foreach flavour : get_option('local') ? ['linux', 'posix'] : ['posix']
  test(
    'server-events-' + flavour,
    executable(
      'test_events_' + flavour,
      'test_events.c',
      '../../../src/server/event_queue_@0@.c'.format(flavour),
      dependencies: [server_dep, test_dep],
    ),
    suite: 'unit',
  )
endforeach

test(
  'server-work',
  executable('test_server_work', 'test_work.c', dependencies: [server_dep, test_dep]),
  suite: 'unit',
)
