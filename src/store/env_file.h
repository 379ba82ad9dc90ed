/* Files of NAME=VALUE lines, such as a project's .env. Nothing in one is expanded or run. */
#pragma once

#include "base/buffer.h"
#include "proto/settings.h"

/* Both add to the settings' `environment`. An error names the line, but never shows a value. */
bool env_file_read(const char *path, struct sandbox_settings *settings, struct error *error);
bool env_file_parse(struct span contents, struct sandbox_settings *settings, struct error *error);
