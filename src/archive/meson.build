archive_lib = static_library('archive', 'manifest.c', dependencies: proto_dep)
archive_dep = declare_dependency(link_with: archive_lib, dependencies: proto_dep)
