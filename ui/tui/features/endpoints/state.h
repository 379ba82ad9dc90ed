/* What the files of this feature share. */
#pragma once

#include "tui/core/run.h"
#include "tui/features/endpoints/passphrase.h"

extern const struct feature endpoints_feature;

struct passphrase {
	struct app *app;
	struct keyring *keyring; /* NULL without stored endpoints */
	const char *expected;    /* an endpoint, or NULL */

	struct modal *modal; /* while the question is on screen */
	char *first_answer;  /* for a new store, until it has been typed again */
	bool unlocking;
	bool refused; /* and those who waited have yet to hear of it */
};

void passphrase_start(struct app *app);
void passphrase_follow(struct app *app);
/* For as long as `scope` lasts, the question also comes when that endpoint waits. */
void passphrase_expect(struct app *app, struct scope *scope, const char *endpoint);

/* The questions that add an endpoint or change its key, and the test that follows them. */
void endpoint_form_add(struct command_run *run);
void endpoint_form_change_key(struct command_run *run, const char *name);
