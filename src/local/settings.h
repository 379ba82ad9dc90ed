/* A sandbox's settings: checking what was asked for, storing it, and comparing. */
#pragma once

#include "local/folder.h"
#include "local/local.h"

/* For settings that this module filled in, which own their strings. */
void settings_finish(struct local_settings *settings);

/* `wanted` as it would be stored: with the directory's real path, and the network it implies. */
bool settings_resolve(const struct local_settings *wanted, struct local_settings *resolved,
                      struct error *error);
/* ERROR_CONFLICT if `wanted`, resolved, asks for something that `stored` does not have. */
bool settings_check_match(const char *name, const struct local_settings *stored,
                          const struct local_settings *wanted, struct error *error);

bool settings_read(const struct folder *folder, struct local_settings *settings,
                   struct error *error);
bool settings_write(const struct folder *folder, const struct local_settings *settings,
                    struct error *error);

/* Another sandbox may share a folder above its `directory`, and have put a link in its place. */
bool settings_check_directory(const struct local_settings *settings, struct error *error);
/* The folder on this machine that the sandbox works in. Borrowed. */
const char *settings_workspace(const struct local_settings *settings, const struct folder *folder);
