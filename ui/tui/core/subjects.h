/* Naming sandboxes and jobs on screen, and finding those that the user means. */
#pragma once

#include "client/manage/lifetime.h"

struct app;
struct view;

/* As `sandbox_ref_format`, but with no endpoint on a discreet screen. */
struct ref_text place_text(struct app *app, const struct sandbox_ref *sandbox,
                           const char *job_name);
/* The same for a job, or a sandbox alone, under the name that it has now. */
struct ref_text subject_text(struct app *app, const struct job_ref *subject);
/* A command that means that place whatever the default endpoint is. The caller frees it. */
NEVER_NULL char *command_text(const char *verb, const struct sandbox_ref *sandbox,
                              const char *job_name);

/* The view that is attached to the job: one of the overlay's, or else its pane; or NULL. */
struct view *job_view(struct app *app, const struct job_ref *job);

/* Whether the sandbox's endpoint is known, and has that capability. */
bool endpoint_can(const struct app *app, const struct sandbox_ref *sandbox, unsigned capability);
/* False if the inventory cannot tell yet. */
bool lifetime_look_up(struct app *app, const struct sandbox_ref *sandbox,
                      struct lifetime *lifetime);

/* A pattern that names no endpoint is for the default one. */
bool subject_matches(const struct app *app, const struct sandbox_ref *sandbox,
                     const struct target *pattern);

/* Every listed sandbox of every endpoint in turn, each followed by its machine. Zero-filled is
 * before the first. */
struct sandbox_walk {
	struct sandbox_ref ref;
	const struct sandbox *sandbox; /* borrowed from the inventory */
	size_t endpoint, passed;
};

bool sandbox_walk_next(const struct app *app, struct sandbox_walk *walk);
