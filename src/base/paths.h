/* Path names, and where a user's files are kept. Callers free every `char *` result. */
#pragma once

#include "base/error.h"

/* `name` itself if it is absolute. */
NEVER_NULL char *path_join(const char *directory, const char *name);
/* The last part, ignoring slashes at the end. */
NEVER_NULL char *path_basename(const char *path);
/* All but the last part: "." or "/" if there is no more. */
NEVER_NULL char *path_dirname(const char *path);
/* What follows `directory` in `path`, by their text: "" or "/more". NULL unless it lies within. */
const char *path_within(const char *path, const char *directory);
/* With a leading "~" or "~/" as the home folder, if HOME is set. */
NEVER_NULL char *path_expand_home(const char *path);
/* The same, from the current folder, and with no "." or "..": by its text, following no link. */
NEVER_NULL char *path_absolute(const char *path);

enum user_directory {
	USER_CONFIG,
	USER_STATE,
	USER_DATA,
};

/* Fails if the environment gives no place for state and data. Call it before writing either. */
bool path_check_home(struct error *error);
/* dunemux's folder under the XDG variable or its default. It is not created. */
NEVER_NULL char *path_user_directory(enum user_directory which);
/* The folder for sockets: created, and checked to be this user's alone. NULL on failure. */
char *path_runtime_directory(struct error *error);
