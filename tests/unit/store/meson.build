foreach name : ['config', 'env_file', 'key_store', 'state']
  test(
    'store-' + name,
    executable(
      'test_' + name,
      'test_' + name + '.c',
      'state_folder.c',
      dependencies: [test_dep, store_dep],
    ),
    suite: 'unit',
    timeout: 120,
  )
endforeach
