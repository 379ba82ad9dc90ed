/*
 * The bridge never says that a session has ended, so its runner does, in the output itself: with
 * EXIT_MARK_FORMAT, the status and a BEL. This finds that mark, however the output is cut. No I/O.
 */
#pragma once

#include "base/buffer.h"

/* Takes the session's id, so that another session's mark, shown in this one, is mere output. */
#define EXIT_MARK_FORMAT "\033]dunemux-exit;%s;"

struct exit_scanner {
	char *opening;
	struct buffer held; /* what may be the start of the mark */
};

void exit_scanner_init(struct exit_scanner *scanner, const char *id);
void exit_scanner_finish(struct exit_scanner *scanner);
/* Adds to `out` what is known to be output. Returns the status at the mark, and otherwise -1. */
int exit_scanner_write(struct exit_scanner *scanner, struct span bytes, struct buffer *out);
