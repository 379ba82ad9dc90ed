backend_sources += files('command.c', 'connect.c', 'containers.c', 'lending.c', 'ssh.c')
