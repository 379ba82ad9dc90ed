loop_fixture_lib = static_library('loop_fixture', 'fixture.c', dependencies: [loop_dep, test_dep])

foreach name : ['child', 'fd_io', 'loop']
  test(
    'loop-' + name,
    executable(
      'test_' + name,
      'test_@0@.c'.format(name),
      link_with: loop_fixture_lib,
      dependencies: [loop_dep, test_dep],
    ),
    suite: 'unit',
    timeout: 300,
  )
endforeach
