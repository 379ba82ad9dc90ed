/* Deleting a file, or a folder with all that it holds. It follows no link, and it blocks. */
#pragma once

#include "base/error.h"

/* Asks any `is_cancelled` before each file, and stops there with ERROR_CANCELLED. */
bool remove_recursively(const char *path, bool (*is_cancelled)(const void *context),
                        const void *context, struct error *error);
