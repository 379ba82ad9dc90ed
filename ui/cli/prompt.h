/* Questions for the person at the terminal. They go to stderr, and wait for the answer. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Whether there is anybody to ask: stdin and stderr are a terminal. */
bool prompt_possible(void);

/*
 * Succeeds on a yes, and is ERROR_CANCELLED on anything else. With nobody to ask it fails, and
 * names --yes. The caller has said what is at stake.
 */
bool prompt_confirm(const char *question, struct error *error);

/* One trimmed line, for the caller to free. NULL, and ERROR_CANCELLED, if none comes. */
char *prompt_line(const char *question, struct error *error);
/* Asks until the answer starts with one of `letters`: its index, 0 for Enter, -1 on failure. */
int prompt_letter(const char *question, const char *letters, struct error *error);

/* Secrets are read from the controlling terminal, so stdin may be a pipe. */
bool prompt_secret_possible(void);
/* Reads one line and does not show it. For secret_free; NULL, with ERROR_CANCELLED, on Ctrl-C. */
char *prompt_secret(const char *question, struct error *error);
/* The same, but what is typed shows. */
char *prompt_visible(const char *question, struct error *error);
/* Reads stdin instead. Its data is for secret_free, or NULL on failure. */
struct span prompt_read_piped(struct error *error);
