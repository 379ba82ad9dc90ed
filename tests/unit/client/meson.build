fake_backend_dep = declare_dependency(
  link_with: static_library(
    'fake_backend',
    '../../support/fake_backend.c',
    '../../support/fake_links.c',
    dependencies: [test_dep, backend_dep],
  ),
  dependencies: [test_dep, backend_dep],
)

recordings = '-DRECORDINGS="@0@"'.format(meson.project_source_root() / 'tests/e2e/attention/recordings')

foreach name : ['attachment', 'attention', 'cell_events', 'coding_agents', 'echo', 'exit_mark', 'inventory', 'operations', 'processes', 'rewind', 'script', 'stream', 'stream_input']
  test(
    'client-' + name,
    executable(
      'test_' + name,
      'test_@0@.c'.format(name),
      'world.c',
      name.startswith('stream') ? 'owner.c' : [],
      c_args: name == 'coding_agents' ? recordings : [],
      dependencies: [client_dep, fake_backend_dep],
    ),
    suite: 'unit',
  )
endforeach
