/* A sandbox's settings: checking what was asked for, storing it, and comparing. */
#pragma once

#include "local/storage/folder.h"
#include "proto/settings.h"

/* A checked copy of `wanted`, with full paths. Finish it, also after a failure. */
bool settings_resolve(const struct sandbox_settings *wanted, struct sandbox_settings *resolved,
                      struct error *error);
/* Fails if no sandbox may see that real path: the home, or dunemux's own files, lie in or round it.
 */
bool settings_check_shown(const char *real, struct error *error);
/* Gives a new sandbox the network that its other settings imply, unless one was chosen. */
void settings_choose_network(struct sandbox_settings *settings);
/* ERROR_CONFLICT if `wanted`, resolved, asks for something that `stored` does not have. */
bool settings_check_match(const char *name, const struct sandbox_settings *stored,
                          const struct sandbox_settings *wanted, struct error *error);

bool settings_read(const struct folder *folder, struct sandbox_settings *settings,
                   struct error *error);
bool settings_write(const struct folder *folder, const struct sandbox_settings *settings,
                    struct error *error);

/* Another sandbox may share a folder above its `directory`, and have put a link in its place. */
bool settings_check_directory(const struct sandbox_settings *settings, struct error *error);
/* The folder on this machine that the sandbox works in. Borrowed. */
const char *settings_workspace(const struct sandbox_settings *settings,
                               const struct folder *folder);
