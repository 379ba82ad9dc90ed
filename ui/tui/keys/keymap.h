/* Which keys run which actions: the table's own, as changed by the config. */
#pragma once

#include "store/config.h"
#include "term/key.h"
#include "tui/core/run.h"

struct keymap;

/* Adds the mistakes that it finds to the config's problems, and leaves those lines out. */
NEVER_NULL struct keymap *keymap_create(struct config *config);
/* Accepts NULL. */
void keymap_destroy(struct keymap *keymap);

bool keymap_is_prefix(const struct keymap *keymap, struct key key);
/* Returns how many of the `capacity` it filled in. */
size_t keymap_prefix_keys(const struct keymap *keymap, struct key *keys, size_t capacity);
/* NULL if the key is not bound in that table. */
const struct action *keymap_find(const struct keymap *keymap, enum config_key_table table,
                                 struct key key);

/* The rest is for showing keys. */
struct chord {
	char text[128];
};

/* As tmux writes it, but "^]" where tmux has "C-]". */
struct key_name key_label(struct key key);
/* "^] or F12". */
struct chord keymap_prefixes(const struct keymap *keymap);
/* The first of the action's keys after the prefix. False if it has none. */
bool keymap_first_key(const struct keymap *keymap, const struct action *action,
                      struct key_name *label);
/* All of its keys in a table, with spaces between. */
struct chord keymap_keys(const struct keymap *keymap, enum config_key_table table,
                         const struct action *action);
/* What to press for the action of that name: "^] ?". With no key, the way to the palette. */
struct chord keymap_chord(const struct keymap *keymap, const char *name);
