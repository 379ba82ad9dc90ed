tree_lib = static_library(
  'tree',
  'bundle.c',
  'checksum_cache.c',
  'diff.c',
  'filter.c',
  'git_index.c',
  'manifest.c',
  'part.c',
  'removal.c',
  'root.c',
  'walk.c',
  dependencies: proto_dep,
)
tree_dep = declare_dependency(link_with: tree_lib, dependencies: proto_dep)

# The shared libarchive loads libxml2 and ICU, which adds 3 ms to every start. Its tar code needs
# neither, so that is linked in wherever it will link on its own.
static_libarchive = cc.find_library('archive', static: true, required: false)
tar_code_needs = [
  static_libarchive,
  libarchive.partial_dependency(compile_args: true),
  # Unused, but the linker refuses a reference to what only libcurl brings, before it drops it.
  dependency('nettle', required: false),
  zlib,
]
tar_code = declare_dependency(
  dependencies: tar_code_needs,
  link_args: '-Wl,--gc-sections',
)
tar_links_alone = static_libarchive.found() and cc.links(
  '''#include <archive.h>
  #include <curl/curl.h>
  int main(void)
  {
    curl_version();
    struct archive *in = archive_read_new(), *out = archive_write_new();
    return archive_read_support_format_tar(in) + archive_read_open_fd(in, 0, 512) +
           archive_write_set_format_pax(out) + archive_write_set_format_gnutar(out);
  }''',
  args: '-Wl,--gc-sections',
  dependencies: [tar_code_needs, libcurl],
  name: 'libarchive tar code, statically',
)
tar_needs = [tree_dep, tar_links_alone ? tar_code : libarchive]
tar_lib = static_library('tar', 'tar.c', dependencies: tar_needs)
tar_dep = declare_dependency(link_with: tar_lib, dependencies: tar_needs)
