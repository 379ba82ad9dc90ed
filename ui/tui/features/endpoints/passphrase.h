/*
 * Asking for the key store's passphrase, or for what ssh needs. An endpoint that is merely listed
 * stays locked: the question comes when a pane on screen waits for one, or when the user asks for
 * it.
 */
#pragma once

#include "tui/core/app.h"

/* Whether the endpoint, or with NULL any, is waiting for either. */
bool passphrase_locks(const struct app *app, const char *endpoint);
/* Does nothing if the question is on screen already. */
void passphrase_ask(struct app *app, const char *endpoint);
