# A file called X_linux.c has an X_posix.c beside it, which the client alone is built with.
host_flavour = get_option('local') ? 'linux' : 'posix'

# "base/version.h". A new version then rebuilds only the files that include it.
configure_file(
  output: 'version.h',
  configuration: {'DUNEMUX_VERSION': '"@0@"'.format(meson.project_version())},
)

base_needs = [dependency('threads'), cc.find_library('dl', required: false), libcrypto, libsodium, utf8proc]
base_lib = static_library(
  'base',
  'alloc.c',
  'buffer.c',
  'clock.c',
  'digest.c',
  'encoding.c',
  'error.c',
  'files.c',
  'host_@0@.c'.format(host_flavour),
  'library.c',
  'list.c',
  'log.c',
  'paths.c',
  'socket_memory.c',
  'startup.c',
  'strv.c',
  'text.c',
  'thread.c',
  'units.c',
  'width.c',
  'unix_socket.c',
  'words.c',
  include_directories: src_inc,
  dependencies: base_needs,
)
base_dep = declare_dependency(
  include_directories: src_inc,
  link_with: base_lib,
  dependencies: base_needs,
)
