install_subdir(
  '.',
  install_dir: get_option('datadir') / 'doc/dunemux',
  strip_directory: true,
  exclude_directories: 'man',
  exclude_files: 'meson.build',
)
if get_option('local')
  install_man('man/dunemux-agent.1')
endif
