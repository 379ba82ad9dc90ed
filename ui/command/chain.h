/* Lines of the TUI's commands, as the palette, [commands], layouts and `do` give them. */
#pragma once

#include "base/buffer.h"
#include "command/parser.h"

enum {
	CHAIN_MAX_STEPS = 1000
};

/* One command whose words have been checked. It is never a row that stands for a line. */
struct chain_step {
	struct strv words;
	struct arguments arguments; /* borrows from `words` */
	char *place;                /* "FILE:LINE", or NULL */
};

/* Commands that run one after another. Zero-filled is empty. */
struct chain {
	struct chain_step *steps;
	size_t count, capacity;
};

/* How one step's words are read. `table` ends with NULL. */
struct grammar chain_grammar(const struct command *const *table);

/*
 * Adds the commands of a line, which has ; between them and may end in a # comment. A row that
 * stands for a line is replaced by it. A mistake is ERROR_USAGE, and starts with `place` unless
 * that is NULL. Finish the chain whatever the result.
 */
bool chain_add(struct chain *chain, const struct command *const *table, struct span line,
               const char *place, struct error *error);
void chain_finish(struct chain *chain);
