test(
  'archive',
  executable('test_archive', 'test_archive.c', dependencies: [test_dep, tar_dep]),
  suite: 'unit',
)
