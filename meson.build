project(
  'dunemux', 'c', 'cpp',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_DARWIN_C_SOURCE',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    # Callbacks share signatures, and structs are zero-filled on purpose.
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
    '-Wno-format-nonliteral',
    '-Wno-format-truncation',
  ),
  language: 'c',
)

# The null checks that UBSan adds make gcc see null strings where there are none.
if get_option('b_sanitize') != 'none'
  add_project_arguments(cc.get_supported_arguments('-Wno-format-overflow'), language: 'c')
endif

# Headers are named by their folder: "base/error.h", "tty/painter.h".
src_inc = include_directories('src')
ui_inc = include_directories('ui')

jansson = dependency('jansson')
libarchive = dependency('libarchive')
libcrypto = dependency('libcrypto')
libcurl = dependency('libcurl')
liblz4 = dependency('liblz4')
libm = cc.find_library('m', required: false)
libsodium = dependency('libsodium')
libssl = dependency('libssl')
libuv = dependency('libuv')
libvterm = dependency('vterm')
libwebsockets = dependency('libwebsockets')
re2 = dependency('re2')
terminfo = dependency('tinfo', 'ncursesw', 'ncurses')
utf8proc = dependency('libutf8proc')
zlib = dependency('zlib')

# In the order of the layers: each folder may use only those before it.
subdir('src/base')
subdir('src/proto')
subdir('src/term')
subdir('src/feed')
subdir('src/record')
subdir('src/tree')
subdir('src/server')
if get_option('local')
  subdir('src/gateway')
endif
subdir('src/search')
subdir('src/store')
subdir('src/loop')
subdir('src/net')
subdir('src/local')
subdir('src/remote')
subdir('src/linking')
if get_option('local')
  subdir('src/agent')
endif
subdir('src/backend')
subdir('src/client')
static_agents = []
if get_option('local')
  subdir('src/agent/static')
endif
subdir('src/worker')
subdir('ui/web')
subdir('ui/command')
subdir('ui/tty')
subdir('ui/tui')
subdir('ui/cli')
subdir('doc')
install_data('LICENSE', install_dir: get_option('datadir') / 'doc/dunemux')

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif
