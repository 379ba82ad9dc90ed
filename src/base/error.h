/* Errors are values: a kind for code to act on, and a cause and a next step for people. */
#pragma once

#include <stdbool.h>

#include "base/alloc.h"

enum error_kind {
	ERROR_NONE,
	ERROR_USAGE,       /* the user's words were wrong */
	ERROR_NOT_FOUND,   /* no such sandbox, session, process or file */
	ERROR_CONFLICT,    /* it exists already, or contradicts what does */
	ERROR_DENIED,      /* the key was refused, or permission is lacking */
	ERROR_UNSUPPORTED, /* this endpoint or machine cannot do that */
	ERROR_STOPPED,     /* the sandbox is not running */
	ERROR_NETWORK,     /* the link failed; trying again may work */
	ERROR_TLS,         /* the certificate was not accepted */
	ERROR_TIMEOUT,
	ERROR_BUSY,     /* the server asked us to come back later */
	ERROR_REMOTE,   /* the server understood, and failed */
	ERROR_PROTOCOL, /* the server said something that makes no sense */
	ERROR_CORRUPT,  /* a checksum differs, or a stored file is damaged */
	ERROR_LIMIT,    /* past one of our bounds */
	ERROR_SYSTEM,   /* a call on this machine failed */
	ERROR_CANCELLED,
};

/* Both texts are one line of valid UTF-8 with no control characters: safe to print as they are. */
struct error {
	enum error_kind kind;
	char cause[512];
	char next_step[256]; /* may be empty */
};

/* Each returns false, so that a function can end with `return error_set(...)`. */
bool error_set(struct error *error, enum error_kind kind, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* Adds ": " and the text of `number` to the cause, and takes the kind from it. */
bool error_set_errno(struct error *error, int number, const char *format, ...) PRINTF_LIKE(3, 4);
bool error_advise(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts "CONTEXT: " before the cause. */
bool error_wrap(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Whether the link is to blame, so that trying again may work. */
bool error_is_transient(const struct error *error);
