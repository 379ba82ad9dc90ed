# The agent as one file that runs on any Linux, for other machines and for the Worker's image.
# Each is named after its CPU, as `uname -m` prints it.
static_agent_folder = get_option('datadir') / 'dunemux'
this_cpu = host_machine.cpu_family()

has_static_libraries = cc.links('int main(void) { return 0; }', name: 'static libraries',
                                args: ['-static', '-lwebsockets', '-lcrypto'])
if not get_option('static_agents').require(has_static_libraries).allowed()
  subdir_done()
endif

if get_option('b_sanitize') == 'none'
  name_lookup = static_library('name_lookup', 'name_lookup.c')
  # With every library named in the ordinary way: a static file cannot load OpenSSL later.
  model = executable('model', '../main.c', dependencies: agent_dep)
  link_command = [find_program('link.sh'), '@OUTPUT@', '@INPUT0@', name_lookup]
else
  # Sanitizers cannot be linked statically. The ordinary agent stands in, for tests on this machine.
  model = agent_exe
  link_command = [find_program('strip'), '--strip-debug', '-o', '@OUTPUT@', '@INPUT0@']
endif
static_agents += custom_target(
  input: model,
  output: 'dunemux-agent-' + this_cpu,
  command: link_command,
  install: true,
  install_dir: static_agent_folder,
)

other_cpu = {'x86_64': 'aarch64', 'aarch64': 'x86_64'}.get(this_cpu, '')
other_root = get_option('other_cpu_root')
if (
  other_cpu != '' and other_root != ''
  and not meson.is_cross_build()
  and get_option('b_sanitize') == 'none'
  and import('fs').exists(other_root / 'usr/lib' / other_cpu + '-linux-gnu/libwebsockets.a')
  and find_program(other_cpu + '-linux-gnu-g++', required: get_option('static_agents')).found()
)
  static_agents += custom_target(
    output: 'dunemux-agent-' + other_cpu,
    command: [find_program('cross.sh'), '@OUTPUT@', meson.project_source_root(), other_cpu, other_root,
              '-Ddebug=false', '-Doptimization=' + get_option('optimization'),
              '-Dwerror=@0@'.format(get_option('werror'))],
    build_always_stale: true,
    console: true,
    install: true,
    install_dir: static_agent_folder,
  )
endif
