foreach name : ['dns', 'requests', 'rules']
  test(
    'gateway-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [gateway_dep, test_dep]),
    suite: 'unit',
  )
endforeach
