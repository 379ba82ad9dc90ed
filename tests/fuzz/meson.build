# Built with libFuzzer by `./dev fuzz`. Otherwise each target replays its seeds, as a test.
fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')

# The targets run confined, as local sandboxes do, and clear their folders with code of those.
if not get_option('local')
  subdir_done()
endif

# The agent's target must start no program of the fuzzer's choosing, signal nothing, and stay in
# its own folder.
agent_guards = '-Wl,--wrap=spawn,--wrap=kill,--wrap=workspace_resolve'

fuzz_targets = {
  'archive': {'needs': [tar_dep]},
  'asciicast': {'needs': [proto_dep]},
  'config': {'needs': [store_dep]},
  'events': {'needs': [proto_dep]},
  'frames': {'needs': [backend_dep]},
  'input': {'needs': [tty_dep]},
  'keys': {'needs': [store_dep]},
  'layout': {
    'needs': [tui_dep, fake_backend_dep],
    'sources': ['../screen/fake_tty.c', '../screen/rig.c'],
  },
  'listings': {'needs': [backend_dep]},
  'record': {'needs': [record_dep]},
  'pictures': {'needs': [tty_dep]},
  'state': {'needs': [store_dep]},
  'terminal': {'needs': [tty_dep]},
  'words': {'needs': [tui_dep]},
}
if get_option('local')
  fuzz_targets += {
    'agent': {'needs': [agent_dep, dependency('threads')], 'link_args': [agent_guards]},
    'sandbox': {},
  }
endif

confine = find_program('confine')
foreach name, target : fuzz_targets
  program = executable(
    'fuzz_' + name,
    'fuzz_@0@.c'.format(name),
    'harness.c',
    fuzzing ? 'mutator.c' : 'replay.c',
    target.get('sources', []),
    dependencies: [test_dep, local_dep, target.get('needs', [])],
    link_args: target.get('link_args', []) + (fuzzing ? ['-fsanitize=fuzzer'] : []),
  )
  if not fuzzing
    test(
      'fuzz-' + name,
      confine,
      args: [meson.current_build_dir(), program, meson.current_source_dir() / 'seeds' / name],
      suite: 'fuzz',
      timeout: 300,
    )
  endif
endforeach
