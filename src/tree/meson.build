tree_lib = static_library(
  'tree',
  'bundle.c',
  'checksum_cache.c',
  'diff.c',
  'entry_refs.c',
  'file.c',
  'filter.c',
  'git_index.c',
  'ignore.c',
  'manifest.c',
  'name.c',
  'part.c',
  'removal.c',
  'replacement.c',
  'root.c',
  'walk.c',
  dependencies: proto_dep,
)
tree_dep = declare_dependency(link_with: tree_lib, dependencies: proto_dep)

# Only libarchive's headers: tar.c loads the library when it is first needed.
tar_lib = static_library(
  'tar',
  'tar.c',
  c_args: '-DLIBARCHIVE_FILE="@0@"'.format(host_machine.system() == 'darwin' ? 'libarchive.13.dylib' : 'libarchive.so.13'),
  dependencies: [tree_dep, libarchive.partial_dependency(compile_args: true)],
)
tar_dep = declare_dependency(link_with: tar_lib, dependencies: tree_dep)
