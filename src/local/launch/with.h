/* The user's files and folders that --with and --with-rw show to a sandbox. */
#pragma once

#include "local/launch/bubblewrap.h"
#include "local/storage/folder.h"
#include "proto/settings.h"

/* Adds the real paths of this machine that the sandbox can write: --dir, and those of --with-rw. */
void with_list_writable(const struct sandbox_settings *settings, struct strv *writable);
/*
 * Mounts those of --with, and links to those of both flags from the sandbox's home. One that is
 * gone is left out, as is one that lies in what the sandbox can write, or is reached through that.
 */
bool with_mount(struct bubblewrap *command, const struct folder *folder,
                const struct sandbox_settings *settings, const struct strv *writable,
                struct error *error);
/* Adds "FOLDER:" for each folder of programs among them: first those in our PATH, in its order. */
void with_append_search_path(const struct sandbox_settings *settings, struct buffer *search_path);
