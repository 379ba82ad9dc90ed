/* A command's words, read against a table of commands. Every string is borrowed from the words. */
#pragma once

#include <stdint.h>

#include "base/strv.h"
#include "command/command.h"

struct arguments;

/* A word that people type out of habit from other programs, and our word for it. */
struct habit {
	const char *word, *ours;
};

/* What differs between the command line and the TUI. */
struct grammar {
	const struct command *const *commands; /* ending with NULL */
	const struct flag *flags;              /* of every command, before its name or after */
	const char *program;                   /* what a suggested command starts with */
	const char *help;                      /* what to type for the list of commands */

	/* The rest may be NULL. The functions add a next step to a mistake that is no misspelling.
	 */
	const struct habit *habits;
	void (*advise_on_flag)(const struct arguments *arguments, const char *flag,
	                       struct error *error);
	void (*advise_on_operands)(const struct arguments *arguments, struct error *error);
};

struct given_flag {
	const struct flag *flag;
	const char *value;
};

struct arguments {
	struct grammar grammar;
	const struct command *command; /* NULL if none was named */
	const char *group;             /* "endpoint" in "endpoint add", also on its own; or NULL */
	bool help;
	const char **operands; /* ending with NULL */
	size_t operand_count;
	const char *const *argv; /* for a command that takes one; NULL if there is none */
	struct given_flag *flags;
	size_t flag_count;
	const struct flag *lacks_value; /* one that came with no value, or NULL */
};

/*
 * `words` ends with NULL, and leaves out the program's name. Failures are ERROR_USAGE. As much as
 * can be read is read all the same, since the exit code depends on the command. Always finish it.
 */
bool arguments_parse(struct arguments *arguments, struct grammar grammar, const char *const *words,
                     struct error *error);
void arguments_finish(struct arguments *arguments);

/* Flags are asked for by their long names, without dashes. */
bool arguments_has(const struct arguments *arguments, const char *name);
/* The last value given, or NULL. */
const char *arguments_value(const struct arguments *arguments, const char *name);
/* Adds every value given, for a flag that may be repeated. */
void arguments_values(const struct arguments *arguments, const char *name, struct strv *values);
/* Leaves `*milliseconds` alone if the flag is absent. Zero is refused. */
bool arguments_duration(const struct arguments *arguments, const char *name, uint64_t *milliseconds,
                        struct error *error);
/* Fails if both flags were given. */
bool arguments_exclusive(const struct arguments *arguments, const char *first, const char *second,
                         struct error *error);

/* What follows "GROUP " in the command's name; NULL if it is not of that group. */
const char *command_name_in_group(const struct command *command, const char *group);
/* Adds the names of the commands in `group`; with NULL, of the other commands and the groups. */
void commands_next_words(const struct command *const *table, const char *group, struct strv *words);
