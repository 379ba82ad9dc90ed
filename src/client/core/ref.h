/*
 * Which sandbox or job is meant, once what the user typed has been resolved. Refs are plain
 * values: copy, compare and store them. One may outlive what it refers to.
 */
#pragma once

#include "backend/jobs.h"

struct client;

enum {
	REF_ENDPOINT_SIZE = 256,
	REF_NAME_SIZE = 129,
};

struct sandbox_ref {
	char endpoint[REF_ENDPOINT_SIZE];
	char name[REF_NAME_SIZE];
};

struct job_ref {
	struct sandbox_ref sandbox;
	enum job_kind kind;
	char id[REF_NAME_SIZE];
};

struct sandbox_ref sandbox_ref_make(const char *endpoint, const char *name);
struct job_ref job_ref_make(const struct sandbox_ref *sandbox, enum job_kind kind, const char *id);
bool sandbox_ref_equals(const struct sandbox_ref *left, const struct sandbox_ref *right);
bool job_ref_equals(const struct job_ref *left, const struct job_ref *right);

/* Borrows from `job`. */
struct job_address job_ref_address(const struct job_ref *job);

struct ref_text {
	char text[REF_ENDPOINT_SIZE + 2 * REF_NAME_SIZE];
};

/*
 * What a user would type for it, safe to print: "web", "web@prod/build". The default endpoint is
 * left out. `job_name` is NULL for the sandbox itself.
 */
struct ref_text sandbox_ref_format(const struct client *client, const struct sandbox_ref *sandbox,
                                   const char *job_name);

/* The sandbox in a command that we suggest, which may be typed without this run's `-e`. */
struct ref_text sandbox_ref_operand(const struct client *client, const struct sandbox_ref *sandbox);

/* Its name or, if it has none, enough of its id to be typed as one. */
struct ref_text job_label(const struct job *job);
