/* The URLs of endpoints that are reached by running a command, and the words of that command. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* What `endpoint add --command` puts before the user's words, to store them as a URL. */
#define COMMAND_SCHEME "command:"

struct command_url {
	/* Runs the words that are added to it over there. With `listing`, a container's name and
	 * then `after_name` go first. */
	struct strv run;
	const char *after_name; /* may be NULL */
	/* Prints "NAME ID" for each running container. Empty where there is one machine. */
	struct strv listing;
	const char *noun; /* "container" or "pod"; NULL for a machine */
};

/* Whether it has the scheme of one. */
bool command_url_is(const char *url);
/* `parsed` starts zero-filled, and is to be finished whatever the result. ERROR_USAGE. */
bool command_url_parse(const char *url, struct command_url *parsed, struct error *error);
void command_url_finish(struct command_url *parsed);
