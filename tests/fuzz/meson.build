# Built with libFuzzer by `./dev fuzz`. Otherwise each target replays its seeds, as a test.
fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')

# The targets run confined, as local sandboxes do, and clear their folders with code of those.
if not get_option('local')
  subdir_done()
endif

fuzz_targets = [
  'agent',
  'archive',
  'asciicast',
  'cells',
  'changes',
  'commands',
  'config',
  'connector',
  'events',
  'frames',
  'gateway',
  'git',
  'input',
  'keys',
  'layout',
  'listings',
  'mcp',
  'pictures',
  'project',
  'prompts',
  'record',
  'remote',
  'replies',
  'repository',
  'sandbox',
  'settings',
  'state',
  'terminal',
  'tls',
  'words',
]
fuzz_sources = []
foreach name : fuzz_targets
  fuzz_sources += 'fuzz_@0@.c'.format(name)
endforeach

# See stand_ins.h.
fuzz_link_args = fuzzing ? ['-fsanitize=fuzzer'] : []
foreach function : [
  'child_run',
  'copy_job_scan_awake',
  'git_run',
  'kill',
  'local_create',
  'local_start',
  'outcome_await',
  'posix_spawnp',
  'prompt_confirm',
  'remote_connection_await',
  'script_run',
  'spawn',
  'workspace_resolve',
]
  fuzz_link_args += '-Wl,--wrap=' + function
endforeach

# From an archive the linker takes only the files that are needed, and so not main.c.
cli_objects = static_library('cli', objects: dunemux_exe.extract_all_objects(recursive: false))

fuzz_program = executable(
  'fuzz',
  fuzz_sources,
  'harness.c',
  'stand_ins.c',
  fuzzing ? 'mutator.c' : 'replay.c',
  '../screen/fake_tty.c',
  link_with: [cli_objects, rig_lib],
  dependencies: [test_dep, agent_dep, arguments_dep, fake_backend_dep, gateway_dep, tui_dep],
  link_args: fuzz_link_args,
)

confine = find_program('confine')
foreach name : fuzzing ? [] : fuzz_targets
  test(
    'fuzz-' + name,
    confine,
    args: [meson.current_build_dir(), name, fuzz_program, meson.current_source_dir() / 'seeds' / name],
    suite: 'fuzz',
    timeout: 300,
  )
endforeach
