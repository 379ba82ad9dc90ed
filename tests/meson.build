tests_inc = include_directories('.')
test_dep = declare_dependency(include_directories: tests_inc, dependencies: cmocka)

subdir('unit/base')
subdir('unit/proto')
subdir('unit/term')
subdir('unit/feed')
subdir('unit/record')
subdir('unit/tree')
subdir('unit/server')
subdir('unit/store')
subdir('unit/loop')
subdir('unit/net')
if get_option('local')
  subdir('unit/gateway')
  subdir('unit/local')
endif
subdir('unit/remote')
subdir('unit/backend')
subdir('unit/client')
subdir('unit/tty')
subdir('unit/tui')
subdir('unit/cli')
subdir('screen')
subdir('fuzz')

# The rest drive the real agent.
if not get_option('local')
  subdir_done()
endif

# The system's own Python comes first: it is the one that its packages install modules for.
python = find_program('/usr/bin/python3', 'python3', required: get_option('tests'))
pytest_found = (
  python.found()
  and run_command(python, '-c', 'import h11, pytest, pytest_timeout, wsproto', check: false).returncode() == 0
)
if not pytest_found
  if get_option('tests').enabled()
    error('the tests need pytest, pytest-timeout, h11 and wsproto; ./dev test installs them')
  endif
  warning('pytest, pytest-timeout, h11 or wsproto is missing, so only the C tests will run')
  subdir_done()
endif

subdir('e2e/portable')

# The longest come first.
e2e_suites = [
  'tui',
  'worker',
  'files',
  'changes',
  'reconnect',
  'cli',
  'code',
  'share',
  'conformance',
  'agent',
  'contract',
  'differential',
  'local',
  'gateway',
  'file_browser',
  'formats',
  'bridge_versions',
  'hostile',
  'attention',
  'mcp',
  'bad_servers',
  'limits',
  'net',
  'portable',
  'ports',
  'project',
  'recording',
  'remote',
  'outer_terminal',
]
foreach suite : e2e_suites + ['soak']
  folder = meson.current_source_dir() / (suite == 'soak' ? '' : 'e2e') / suite
  test(
    suite,
    python,
    args: ['-B', '-m', 'pytest', '-q', '--tb=short', folder],
    env: {'DUNEMUX_BUILD': meson.project_build_root()},
    suite: suite == 'soak' ? suite : ['e2e', suite],
    priority: 1,
    timeout: 1200,
  )
endforeach
