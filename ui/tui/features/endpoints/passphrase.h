/*
 * Asking for the key store's passphrase. An endpoint that is merely listed stays locked: the
 * question comes when a pane on screen waits for one, or when the user asks for it.
 */
#pragma once

#include "loop/scope.h"

struct app;
struct passphrase;

/* It goes with the app's scope. */
NEVER_NULL struct passphrase *passphrase_create(struct app *app);

/* Whether the endpoint is waiting for it. `passphrase` may be NULL. */
bool passphrase_locks(const struct passphrase *passphrase, const char *endpoint);
/* Does nothing if the question is on screen already. */
void passphrase_ask(struct passphrase *passphrase);
/* For as long as `scope` lasts, the question also comes when that endpoint waits. */
void passphrase_expect(struct passphrase *passphrase, struct scope *scope, const char *endpoint);
/* Call when what is on screen may have changed. */
void passphrase_follow(struct passphrase *passphrase);
