# The page behind share links: compiled TypeScript, with xterm.js from npm.
npm = find_program('npm', required: get_option('viewer'))
viewer_built = npm.found()
if viewer_built
  foreach name : ['package.json', 'package-lock.json']
    configure_file(input: name, output: name, copy: true)
  endforeach
  fetch = run_command('fetch-packages.sh', npm, meson.current_build_dir(), check: false)
  viewer_built = fetch.returncode() == 0
  if not viewer_built and get_option('viewer').enabled()
    error('npm could not install the packages of the browser viewer:\n' + fetch.stderr())
  endif
endif
summary(
  'Browser viewer',
  viewer_built ? 'yes' : 'no: it needs npm and a network; share links still open in dunemux attach',
)
if not viewer_built
  subdir_done()
endif

web_dir = get_option('datadir') / 'dunemux/web'
node_modules = meson.current_build_dir() / 'node_modules'

foreach name : ['icon.svg', 'index.html', 'viewer.css']
  configure_file(input: name, output: name, copy: true, install_dir: web_dir)
endforeach
foreach path, name : {
  'xterm/lib/xterm.js': 'xterm.js',
  'xterm/css/xterm.css': 'xterm.css',
  'xterm/LICENSE': 'xterm-license.txt',
  'addon-unicode11/lib/addon-unicode11.js': 'addon-unicode11.js',
}
  configure_file(
    input: node_modules / '@xterm' / path,
    output: name,
    copy: true,
    install_dir: web_dir,
  )
endforeach

# Copied beside node_modules, where tsc looks for the types of xterm.js.
typescript = []
foreach name : [
  'connection.ts',
  'emulator.ts',
  'globals.d.ts',
  'graphemes.ts',
  'images.ts',
  'input.ts',
  'internals.ts',
  'pictures.ts',
  'rows.ts',
  'screen.ts',
  'styles.ts',
  'tiles.ts',
  'tsconfig.json',
  'viewer.ts',
]
  typescript += configure_file(input: name, output: name, copy: true)
endforeach
custom_target(
  'viewer',
  input: typescript,
  output: [
    'connection.js',
    'emulator.js',
    'graphemes.js',
    'images.js',
    'input.js',
    'internals.js',
    'pictures.js',
    'rows.js',
    'screen.js',
    'styles.js',
    'tiles.js',
    'viewer.js',
  ],
  command: [node_modules / '.bin/tsc', '--project', '@OUTDIR@'],
  install: true,
  install_dir: web_dir,
)
