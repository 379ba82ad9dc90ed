/* Which keys run which commands, in every view: the tables' own keys, as changed by the config. */
#pragma once

#include "command/command.h"
#include "store/config.h"
#include "tty/input.h"

/*
 * With no name, its commands apply anywhere: their keys follow the prefix, and the palette lists
 * them. With one, they are a view's own, their keys need no prefix, and [keys.NAME] changes them.
 */
struct command_table {
	const char *title; /* its heading in help; tables in a row may share one */
	const struct command *commands;
	size_t count;
	const char *name;
	const struct command_table *parent; /* where a key or a name is looked for next; or NULL */
};

/* These two have no rows. They stand for the keys of all the tables that have no name. */
extern const struct command_table keys_after_prefix, keys_direct;

/* The row of that name in the table or its parents, or NULL. */
const struct command *table_command(const struct command_table *table, const char *name);

struct keymap;

/* It has no tables, and binds nothing until it is loaded. */
NEVER_NULL struct keymap *keymap_create(void);
void keymap_destroy(struct keymap *keymap);
void keymap_add_table(struct keymap *keymap, const struct command_table *table);
/*
 * Makes the config's [commands] the last table. A row may use those before it. With `complains`,
 * their mistakes are added to the config's problems.
 */
void keymap_define(struct keymap *keymap, struct config *config, bool complains);
/*
 * Calls `keymap_define`, and binds every key anew. A line of the config that has a mistake is
 * skipped, and added to the config's problems.
 */
void keymap_load(struct keymap *keymap, struct config *config);

/* In the order in which they were added. NULL past the last one. */
const struct command_table *keymap_table_at(const struct keymap *keymap, size_t index);
/* The rows of the tables that have no name, ending with NULL; and one of them, or NULL. */
const struct command *const *keymap_commands(const struct keymap *keymap);
const struct command *keymap_command(const struct keymap *keymap, const char *name);

bool keymap_is_prefix(const struct keymap *keymap, struct key key);
/* Returns how many of the `capacity` it filled in. */
size_t keymap_prefix_keys(const struct keymap *keymap, struct key *keys, size_t capacity);
/* NULL if the key is bound neither in that table nor in its parents. */
const struct command *keymap_find(const struct keymap *keymap, const struct command_table *table,
                                  struct key key);
/* The same for a view's input. Unless they are bound, C-c and C-g are Escape, and C-j is Enter. */
const struct command *keymap_find_input(const struct keymap *keymap,
                                        const struct command_table *table,
                                        const struct input_event *event);

/* The rest is for showing keys. */
struct chord {
	char text[128];
};

/* As tmux writes it, but "^]" where tmux has "C-]". */
struct key_name key_label(struct key key);
/* "^] or F12". */
struct chord keymap_prefixes(const struct keymap *keymap);
/* The command's keys with spaces between: those of `keys_direct`, or else all others. */
struct chord keymap_keys(const struct keymap *keymap, const struct command *command, bool direct);
/* The first of those others; empty if it has none. */
struct chord keymap_first_key(const struct keymap *keymap, const struct command *command);
/* What to press for the command of that name: "^] ?". With no key, the way to the palette. */
struct chord keymap_chord(const struct keymap *keymap, const char *name);
