foreach name : ['listing', 'frame_decoder', 'flow_window']
  test(
    'backend-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [test_dep, backend_dep]),
    suite: 'unit',
  )
endforeach
