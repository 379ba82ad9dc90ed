/* The records that a sandbox's agent keeps in its folder. */
#pragma once

#include "local/storage/folder.h"
#include "proto/settings.h"

/* Where an isolated agent finds the folder. */
#define ISOLATED_RECORDS "/run/dunemux/records"

/* Makes the folder, and adds what the agent's command needs to keep its records there. */
bool local_records_prepare(const struct folder *folder, const struct sandbox_settings *settings,
                           struct strv *environment, struct error *error);
/* Has the agent at that socket write what it holds, and waits a moment for that. */
void local_records_flush(const char *socket_path);
