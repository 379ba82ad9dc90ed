term_helpers = static_library('term_helpers', 'helpers.c', dependencies: [term_dep, test_dep])

foreach name : [
  'dialog',
  'emulation',
  'faults',
  'history',
  'input',
  'pictures',
  'properties',
  'reading',
  'reports',
  'width',
]
  test(
    'term-' + name,
    executable(
      'test_' + name,
      'test_@0@.c'.format(name),
      link_with: term_helpers,
      dependencies: [search_dep, test_dep],
    ),
    suite: 'unit',
    timeout: 300,
  )
endforeach

# For tests/e2e/differential.
executable('render', 'render.c', dependencies: term_dep)
