foreach name : ['canvas', 'decoder', 'device', 'painter', 'pictures']
  test(
    'tty-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [tty_dep, test_dep]),
    suite: 'unit',
  )
endforeach
