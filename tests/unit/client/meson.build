fake_backend_dep = declare_dependency(
  link_with: static_library(
    'fake_backend',
    '../../support/fake_backend.c',
    '../../support/fake_links.c',
    dependencies: [test_dep, backend_dep],
  ),
  dependencies: [test_dep, backend_dep],
)
