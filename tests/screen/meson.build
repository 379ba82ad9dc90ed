# fake_tty.c is compiled into each program, so the linker never takes the real terminal's code.
rig_lib = static_library('rig', 'rig.c', dependencies: [tui_dep, fake_backend_dep])
keys_manual = '-DKEYS_MANUAL="@0@"'.format(meson.project_source_root() / 'doc/keys.md')

foreach name : [
  'attention',
  'commands',
  'keys',
  'lifetimes',
  'limits',
  'look',
  'managing',
  'painting',
  'panes',
  'random',
  'restoring',
  'review',
  'rewind',
  'session',
  'teaching',
  'typing',
  'wall',
]
  test(
    'screen-' + name,
    executable(
      'test_' + name,
      'test_@0@.c'.format(name),
      'fake_tty.c',
      c_args: keys_manual,
      link_with: [rig_lib, term_helpers],
      dependencies: [tui_dep, fake_backend_dep],
    ),
    suite: 'screen',
    timeout: 300,
  )
endforeach
