remote_needs = [local_dep, record_dep, store_dep]
remote_lib = static_library(
  'remote',
  'failure.c',
  'far/local_calls.c',
  'far/routed_request.c',
  'far/stdio_server.c',
  'far/stopped_sandbox.c',
  'link_window.c',
  'machine_@0@.c'.format(host_flavour),
  'mux.c',
  'near/askpass.c',
  'near/bootstrap.c',
  'near/command_url.c',
  'near/connector.c',
  'near/link_command.c',
  'near/login_prompts.c',
  'near/message_socket.c',
  'near/remote_connection.c',
  'service.c',
  dependencies: remote_needs,
)
remote_dep = declare_dependency(link_with: remote_lib, dependencies: remote_needs)
