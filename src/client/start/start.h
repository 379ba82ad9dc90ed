/* Starting sessions and processes. Destroying the scope stops the wait, not the sandbox. */
#pragma once

#include "client/changes/prepare.h"
#include "client/core/resolve.h"

struct start_request {
	/* An empty endpoint is the default one. */
	struct sandbox_ref sandbox;
	/* Make the sandbox, with `settings`, if there is none. Otherwise that is ERROR_NOT_FOUND.
	 */
	bool create;
	/* A new sandbox also gets [profile.default], less what `profile` (or NULL) turns off. */
	struct sandbox_settings settings;
	/* In place of --copy: the folder of another copy, with the files of this checkpoint. */
	struct checkpoint_ref from_checkpoint;
	const char *profile;
	/* A session with no argv runs the configured shell. LANG is set unless it is given. */
	struct job_options job;
	/* A stream is about to be opened on it. An agent then keeps all output for that stream. */
	bool followed;
	/* Told of each step that may take a while: "starting sandbox web". May be NULL. */
	void (*progress)(void *context, const char *step);
	/* Told what the user must see even so: that a stopped sandbox will be empty. May be NULL.
	 */
	void (*warn)(void *context, const char *text);
};

/* Wakes the sandbox if it is stopped. */
void client_start(struct client *client, struct scope *scope, const struct start_request *request,
                  job_resolved *done, void *context);

/*
 * What `attach` opens: the job that the target names or, if it names none, the newest running
 * session. Where there is no such session, starts one as `shell` says (its `sandbox` and `create`
 * are ignored), or fails with ERROR_NOT_FOUND if `shell` is NULL.
 */
void client_choose_session(struct client *client, struct scope *scope, const struct target *target,
                           const struct start_request *shell, job_resolved *done, void *context);
