test(
  'archive',
  executable('test_archive', 'test_archive.c', dependencies: [test_dep, tar_dep]),
  suite: 'unit',
)
test('diff', executable('test_diff', 'test_diff.c', dependencies: [test_dep, tree_dep]), suite: 'unit')
