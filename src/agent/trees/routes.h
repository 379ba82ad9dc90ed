/* The routes that work on whole folders. None holds the loop for long: each works in slices. */
#pragma once

#include "agent/routes/call.h"

/* survey.c */
route_function route_list, route_tree, route_checksums;

/* bundles.c */
route_function route_pack, route_unpack;

/* arrange.c */
route_function route_make_directory, route_rename_file, route_remove_file;
