search_needs = [term_dep, re2]
search_lib = static_library(
  'search',
  'long_search.c',
  'pattern.c',
  're2_binding.cc',
  'search.c',
  dependencies: search_needs,
)
search_dep = declare_dependency(link_with: search_lib, dependencies: search_needs)
