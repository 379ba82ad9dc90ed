# Apart from the rest, so that its tests need no commands.
arguments_lib = static_library(
  'arguments',
  'arguments.c',
  include_directories: ui_inc,
  dependencies: command_dep,
)
arguments_dep = declare_dependency(
  include_directories: ui_inc,
  link_with: arguments_lib,
  dependencies: command_dep,
)

cli_sources = files(
  'commands.c',
  'event_printer.c',
  'full_screen.c',
  'help.c',
  'invocation.c',
  'limit_text.c',
  'login_prompt.c',
  'lookup.c',
  'main.c',
  'outcome.c',
  'output.c',
  'passphrase_prompt.c',
  'passthrough.c',
  'prompt.c',
  'starting.c',
  'table.c',
  'url_target.c',
)
# One folder for each group of --help.
subdir('commands/sessions')
subdir('commands/processes')
subdir('commands/code')
subdir('commands/changes')
subdir('commands/files')
subdir('commands/sharing')
subdir('commands/setup')
# One command, which needs a folder of its own.
subdir('commands/mcp')

dunemux_exe = executable(
  'dunemux',
  cli_sources,
  dependencies: [client_linking, arguments_dep, client_dep, tty_dep, tui_dep],
  install: true,
)

# The program writes these itself, from its tables of commands and keys.
if meson.can_run_host_binaries()
  datadir = get_option('datadir')
  foreach name, how : {
    'dunemux.1': [['manual'], get_option('mandir') / 'man1'],
    '_dunemux': [['completion', 'zsh'], datadir / 'zsh/site-functions'],
    'dunemux.fish': [['completion', 'fish'], datadir / 'fish/vendor_completions.d'],
    'dunemux.bash': [['completion', 'bash'], datadir / 'bash-completion/completions'],
  }
    custom_target(
      name,
      output: name,
      command: [dunemux_exe, '--config', '/dev/null', how[0]],
      capture: true,
      install: true,
      install_dir: how[1],
    )
  endforeach
endif
