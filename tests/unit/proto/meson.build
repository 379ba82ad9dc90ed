foreach name : ['asciicast', 'process_list', 'events', 'frame', 'job', 'lz4', 'settings', 'target']
  test(
    'proto-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [proto_dep, test_dep]),
    suite: 'unit',
  )
endforeach
