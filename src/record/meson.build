record_needs = [proto_dep, term_dep, liblz4]
record_lib = static_library(
  'record',
  'compressor.c',
  'eviction.c',
  'folder.c',
  'format.c',
  'reader.c',
  'store.c',
  dependencies: record_needs,
)
record_dep = declare_dependency(link_with: record_lib, dependencies: record_needs)
