/* Finding a login that a program has printed, and that ends by calling it on localhost. */
#pragma once

#include "term/terminal.h"

struct login {
	char *url; /* for the caller to free; NULL if there is none */
	int port;
};

/* The last http or https URL, on the screen or just above it, that names a port of localhost. */
struct login login_find(const struct terminal *terminal);
