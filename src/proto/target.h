/* How users name endpoints, sandboxes, jobs and remote files. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

enum {
	NAME_MAX_LENGTH = 63,        /* of an endpoint or a job, in bytes */
	SANDBOX_ID_MAX_LENGTH = 128, /* a bridge's id may stand in for a sandbox's name */
};

/* The name that stands for an endpoint's machine itself. Users write "@ENDPOINT", or "@". */
#define MACHINE_SANDBOX "@"

/* SANDBOX[@ENDPOINT][/NAME]. A part that was left out is empty. */
struct target {
	char sandbox[SANDBOX_ID_MAX_LENGTH + 1];
	char endpoint[NAME_MAX_LENGTH + 1];
	char name[NAME_MAX_LENGTH + 1];
};

enum target_form {
	TARGET_SANDBOX = 0,      /* SANDBOX[@ENDPOINT] and no more */
	TARGET_WITH_NAME = 1,    /* /NAME may follow */
	TARGET_WITH_PATTERN = 2, /* SANDBOX may hold `*` */
};

/*
 * `forms` is a set of target_form. Failures are ERROR_USAGE. SANDBOX may be any container's name:
 * the endpoint refuses one that it cannot have.
 */
bool target_parse(const char *text, unsigned forms, struct target *target, struct error *error);
bool target_is_pattern(const struct target *target);
bool target_matches(const struct target *target, const char *sandbox);

struct target_text {
	char text[sizeof(struct target)];
};

/* What goes between a sandbox's name and its endpoint's: "@", unless that is the name. */
const char *endpoint_separator(const char *sandbox);
/* As target_parse reads it. */
struct target_text target_format(const struct target *target);

/* Whether an argument of `cp` is SANDBOX[@ENDPOINT]:PATH. A slash before the colon is local. */
bool remote_path_is_remote(const char *text);
/* `*path` points into `text`, and may be empty. */
bool remote_path_parse(const char *text, struct target *target, const char **path,
                       struct error *error);

/* Failures are ERROR_USAGE, and say what is allowed. */
bool sandbox_name_check(const char *name, struct error *error);
bool container_name_check(const char *name, struct error *error);
bool snapshot_name_check(const char *name, struct error *error);
bool endpoint_name_check(const char *name, struct error *error);
bool job_name_check(const char *name, struct error *error);

struct sandbox_id {
	char text[SANDBOX_ID_MAX_LENGTH + 1];
};

/* Whether a bridge accepts `text` as an id: 1 to 128 of a-z and 2-7. */
bool sandbox_id_valid(const char *text);
/* What a checked name is called on the wire: itself, or "dmx2" and its base32. */
struct sandbox_id sandbox_id_of(const char *name);
