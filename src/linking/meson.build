# Loading libwebsockets, OpenSSL, RE2 and the C++ library takes longer than all the rest of a call to
# a local sandbox, and costs each agent megabytes. Where their archives are installed, the programs
# therefore have libwebsockets and RE2 inside them. OpenSSL stays the system's, which gets security
# updates, and is loaded on first use.
#
# Each list comes first among its program's dependencies. The shared libraries that the layers name
# then resolve nothing, and the linker leaves them out.
agent_linking = []
client_linking = []
if not get_option('local') or host_machine.cpu_family() not in ['x86_64', 'aarch64']
  subdir_done()
endif

openssl_folder = libssl.get_variable(pkgconfig: 'libdir', default_value: '')
lws_archive = libwebsockets.get_variable(pkgconfig: 'libdir', default_value: '') / 'libwebsockets.a'
# Of libcrypto's archive only SHA-256 is taken, so that an agent in a sandbox never has to load it.
archives = declare_dependency(link_args: [lws_archive, openssl_folder / 'libcrypto.a'])
if libssl.version().version_compare('>= 3') and cc.links(
  '#include <libwebsockets.h>\nint main(void) { return !lws_create_context(0); }',
  name: 'static libwebsockets',
  dependencies: [archives, libwebsockets, libssl, libcrypto, zlib],
)
  openssl_functions = custom_target(
    input: [lws_archive, base_lib, server_lib, gateway_lib, local_lib],
    output: 'openssl_functions.h',
    command: [find_program('list_functions.sh'), openssl_folder, '@INPUT@'],
    capture: true,
  )
  late_openssl = static_library(
    'late_openssl',
    'late_openssl.c',
    openssl_functions,
    c_args: '-DLIBSSL_FILE="libssl.so.@0@"'.format(libssl.version().split('.')[0]),
    dependencies: base_dep,
  )
  agent_linking += [declare_dependency(link_whole: late_openssl, link_args: '-Wl,--gc-sections'), archives]
  client_linking += agent_linking
  # Each shared library costs a start some 0.1 ms. In the client, these parse nothing hostile.
  foreach name : ['cap', 'http_parser', 'tinfo', 'uv', 'uv_a']
    client_linking += cc.find_library(name, static: true, required: false)
  endforeach
endif

re2_archive = re2.get_variable(pkgconfig: 'libdir', default_value: '') / 'libre2.a'
static_re2 = declare_dependency(link_args: [re2_archive, '-static-libstdc++', '-static-libgcc'])
# This fails for an RE2 that needs Abseil.
if meson.get_compiler('cpp').links(
  '#include <re2/re2.h>\nint main() { return RE2("").ok(); }',
  name: 'static RE2',
  dependencies: static_re2,
)
  client_linking += static_re2
endif
