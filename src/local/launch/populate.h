/* A sandbox's user, home, shell, prompt and environment. */
#pragma once

#include "local/storage/folder.h"
#include "proto/settings.h"

#define SANDBOX_USER "sandbox"
#define SANDBOX_USER_ID "1000"
#define SANDBOX_HOME "/home/" SANDBOX_USER
#define SANDBOX_WORKSPACE "/workspace"

/* Makes the home and workspace if they are missing. What a sandbox has written is left alone. */
bool populate_folders(const struct folder *folder, const struct sandbox_settings *settings,
                      struct error *error);
const char *default_shell(void);
/* Adds the agent's whole environment. With isolation, none of it comes from ours. */
void populate_environment(const struct folder *folder, const struct sandbox_settings *settings,
                          struct strv *environment);
