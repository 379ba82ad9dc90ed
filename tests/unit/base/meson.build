foreach name : ['buffer', 'encoding', 'files', 'text', 'units']
  test(
    'base-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [base_dep, test_dep]),
    suite: 'unit',
  )
endforeach
