/* What the files of this feature share. */
#pragma once

#include "tui/core/run.h"
#include "tui/features/endpoints/passphrase.h"

extern const struct feature endpoints_feature;

struct login_dialog {
	struct login_prompts *prompts; /* NULL without stored endpoints */
	struct modal *modal;           /* while a question is on screen */
	unsigned serial;               /* of the one that was last shown */
	char endpoint[REF_ENDPOINT_SIZE];
};

struct passphrase {
	struct login_dialog login;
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

/* Whether the user is looking at something that waits for the endpoint. */
bool endpoint_is_waited_for(struct app *app, const char *endpoint);

void login_dialog_start(struct app *app);
void login_dialog_follow(struct app *app);
/* What ssh is asking for the endpoint or, with NULL, for any; or NULL. */
struct login_prompt *login_dialog_find(const struct app *app, const char *endpoint);
void login_dialog_ask(struct app *app, const struct login_prompt *prompt);

/* The questions that add an endpoint or change its key, and the test that follows them. */
void endpoint_form_add(struct command_run *run);
void endpoint_form_change_key(struct command_run *run, const char *name);
