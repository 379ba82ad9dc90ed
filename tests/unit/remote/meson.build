foreach name : ['command_url', 'mux']
  test(
    'remote-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [remote_dep, test_dep]),
    suite: 'unit',
  )
endforeach
