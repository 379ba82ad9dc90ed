/* Telling the files that are known to hold passwords, tokens or keys. */
#pragma once

#include <stdbool.h>

/* By its name and those of the folders above it, such as .ssh or .npmrc. */
bool credentials_by_name(const char *path);
/* Also by what it holds: a small file that sets a token, or a folder with such a file near its top.
 */
bool credentials_in(const char *path);
