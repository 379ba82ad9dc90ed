fake_backend_dep = declare_dependency(
  link_with: static_library(
    'fake_backend',
    '../../support/fake_backend.c',
    '../../support/fake_links.c',
    dependencies: [test_dep, backend_dep],
  ),
  dependencies: [test_dep, backend_dep],
)

foreach name : ['inventory', 'operations', 'stream']
  test(
    'client ' + name,
    executable(name + '_test', name + '_test.c', 'world.c', dependencies: [fake_backend_dep, client_dep]),
    suite: 'unit',
  )
endforeach
