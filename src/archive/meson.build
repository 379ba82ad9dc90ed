archive_lib = static_library(
  'archive',
  'bundle.c',
  'manifest.c',
  'removal.c',
  'root.c',
  'walk.c',
  dependencies: proto_dep,
)
archive_dep = declare_dependency(link_with: archive_lib, dependencies: proto_dep)

tar_needs = [archive_dep, libarchive]
tar_lib = static_library('tar', 'tar.c', dependencies: tar_needs)
tar_dep = declare_dependency(link_with: tar_lib, dependencies: tar_needs)
