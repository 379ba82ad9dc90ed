client_sources += files('cell.c', 'contexts.c', 'events.c', 'exchange.c', 'notebook.c')
client_sources += custom_target(
  'adapters',
  input: files(
    'adapters/host.cjs',
    'adapters/host.py',
    'adapters/kernel.cjs',
    'adapters/kernel.py',
    'adapters/launch.sh',
    'adapters/relay.sh',
  ),
  output: 'adapters.c',
  command: [find_program('adapters/embed.sh'), '@INPUT@'],
  capture: true,
)
