test(
  'record',
  executable('test_record', 'test_record.c', dependencies: [record_dep, test_dep]),
  suite: 'unit',
)
