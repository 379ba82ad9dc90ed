# The rows of the table in doc/security.md that no other suite meets, each from both sides.
test(
  'limits-memory',
  executable(
    'test_in_memory',
    'test_in_memory.c',
    '../screen/fake_tty.c',
    link_with: [rig_lib, term_helpers],
    dependencies: [tui_dep, fake_backend_dep],
  ),
  suite: 'limits',
  timeout: 300,
)
