test(
  'cli-arguments',
  executable('test_arguments', 'test_arguments.c', dependencies: [test_dep, arguments_dep]),
  suite: 'unit',
)
