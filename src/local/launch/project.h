/* A sandbox's workspace, all else that it sees of the user's files, and what git needs there. */
#pragma once

#include "local/launch/bubblewrap.h"
#include "local/storage/folder.h"
#include "proto/settings.h"

#define SANDBOX_GIT_CONFIG "/run/dunemux/gitconfig"

/* Where jobs start: the project's real path if the sandbox can have that, or else /workspace. */
const char *project_path(const struct sandbox_settings *settings);
/* Comes after the system's mounts and the home. */
bool project_mount(struct bubblewrap *command, const struct folder *folder,
                   const struct sandbox_settings *settings, struct error *error);
/*
 * Writes and closes the command's `git_config_fd`, unless it is -1. Call it after starting
 * bubblewrap, so that asking git for the user's name adds nothing to the time that a start takes.
 */
void project_send_git_config(const struct sandbox_settings *settings, int *fd);
