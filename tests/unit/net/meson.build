net_harness_lib = static_library('net_harness', 'harness.c', dependencies: [net_dep, test_dep])

foreach name : ['http', 'websocket']
  test(
    'net-' + name,
    executable(
      'test_' + name,
      'test_@0@.c'.format(name),
      link_with: [net_harness_lib, loop_fixture_lib],
      dependencies: [net_dep, test_dep],
    ),
    suite: 'unit',
    timeout: 300,
  )
endforeach
