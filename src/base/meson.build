base_needs = [libcrypto, libsodium, utf8proc]
base_lib = static_library(
  'base',
  'alloc.c',
  'buffer.c',
  'clock.c',
  'digest.c',
  'encoding.c',
  'error.c',
  'files.c',
  'list.c',
  'log.c',
  'paths.c',
  'strv.c',
  'text.c',
  'units.c',
  'width.c',
  c_args: '-DDUNEMUX_DATADIR="@0@"'.format(get_option('prefix') / get_option('datadir') / 'dunemux'),
  include_directories: src_inc,
  dependencies: base_needs,
)
base_dep = declare_dependency(
  include_directories: src_inc,
  link_with: base_lib,
  dependencies: base_needs,
)
