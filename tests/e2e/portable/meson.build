# The client as -Dlocal=false builds it, but for its local sandboxes. A source that is linked
# directly takes the place of its X_linux.c in the library.
executable(
  'dunemux',
  '../../../src/base/host_posix.c',
  '../../../src/client/ports/peer_posix.c',
  '../../../src/net/transport/self_socket_posix.c',
  '../../../src/server/event_queue_posix.c',
  objects: dunemux_exe.extract_all_objects(recursive: false),
  dependencies: [arguments_dep, client_dep, tty_dep, tui_dep],
)
