foreach name : ['local', 'remove_tree']
  test(
    'local-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [local_dep, test_dep]),
    env: {'DUNEMUX_AGENT': agent_exe.full_path()},
    depends: agent_exe,
    suite: 'unit',
    timeout: 300,
  )
endforeach
