/* Stopping sandboxes on the way out, each perhaps after a backup. A failure keeps the TUI open. */
#pragma once

#include "client/core/ref.h"

struct app;

/* Backups go to the current directory, as NAME-DATE-TIME.tar. */
void shutdown_begin(struct app *app, const struct sandbox_ref *sandboxes, size_t count,
                    bool back_up);
