#include "tui/keys/keymap.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "command/chain.h"

const struct command_table keys_after_prefix, keys_direct;

/* A prefix is a direct binding with no command. */
struct binding {
	const struct command_table *table;
	struct key key;
	const struct command *command;
};

/* The rows of a config's [commands]. They outlast a reload, since a view may still show them. */
struct defined_commands {
	struct defined_commands *older;
	struct command_table table;
	struct strv texts;
	struct command rows[];
};

struct keymap {
	struct defined_commands *defined;
	const struct command_table **tables;
	const struct command **commands;
	struct binding *bindings; /* the direct ones first, since every key is looked up in those */
	size_t table_count, command_count, count, capacity;
};

const struct command *table_command(const struct command_table *table, const char *name)
{
	for (size_t i = 0; i < table->count; i++) {
		if (text_equals(table->commands[i].name, name))
			return &table->commands[i];
	}
	return table->parent ? table_command(table->parent, name) : NULL;
}

static const struct binding *find(const struct keymap *keymap, const struct command_table *table,
                                  struct key key)
{
	for (size_t i = 0; i < keymap->count; i++) {
		const struct binding *binding = &keymap->bindings[i];
		if (table == &keys_direct && binding->table != table)
			break;
		if (binding->table == table && key_equals(binding->key, key))
			return binding;
	}
	return NULL;
}

static void drop(struct keymap *keymap, const struct binding *binding)
{
	size_t index = (size_t)(binding - keymap->bindings);
	memmove(&keymap->bindings[index], binding + 1,
	        (--keymap->count - index) * sizeof(*binding));
}

/* Takes the key from whatever had it. */
static void add(struct keymap *keymap, struct binding binding)
{
	const struct binding *old = find(keymap, binding.table, binding.key);
	if (old)
		drop(keymap, old);
	keymap->bindings = xgrow(keymap->bindings, &keymap->capacity, keymap->count + 1,
	                         sizeof(*keymap->bindings));
	size_t at = keymap->count++;
	for (; binding.table == &keys_direct && at > 0 &&
	       keymap->bindings[at - 1].table != &keys_direct;
	     at--)
		keymap->bindings[at] = keymap->bindings[at - 1];
	keymap->bindings[at] = binding;
}

/* A view does get the prefix, when it is pressed twice. */
static bool is_taken_by_prefix(const struct keymap *keymap, struct binding binding)
{
	return binding.command && !binding.table->name && keymap_is_prefix(keymap, binding.key);
}

static void bind_usual(struct keymap *keymap, struct binding binding, const char *keys)
{
	char *names = xstrdup(keys);
	for (char *rest = names; rest;) {
		if (key_parse(strsep(&rest, " "), &binding.key) &&
		    !is_taken_by_prefix(keymap, binding))
			add(keymap, binding);
	}
	free(names);
}

/* Whether `name` is a key that `binding` may have. If not, complains. */
static bool check_key(const struct keymap *keymap, struct config *config, int line,
                      struct binding binding, const char *name)
{
	if (!key_parse(name, &binding.key))
		config_complain(config, line,
		                "there is no key \"%s\"; write keys as tmux does: "
		                "x, C-a, M-Left, F5, Space",
		                name);
	else if (is_taken_by_prefix(keymap, binding))
		config_complain(config, line, "\"%s\" is the prefix; choose another key", name);
	else if (binding.command && binding.table == &keys_direct && key_character(binding.key))
		config_complain(config, line, "\"%s\" could no longer be typed; try C-%s or M-%s",
		                name, name, name);
	else
		return true;
	return false;
}

static void bind_configured(struct keymap *keymap, struct config *config, int line,
                            struct binding binding, const struct strv *names)
{
	for (size_t i = 0; i < names->count; i++) {
		if (!check_key(keymap, config, line, binding, names->items[i]))
			return;
	}
	for (size_t i = keymap->count; i-- > 0;) {
		const struct binding *old = &keymap->bindings[i];
		if (old->table == binding.table && old->command == binding.command)
			drop(keymap, old);
	}
	for (size_t i = 0; i < names->count; i++) {
		key_parse(names->items[i], &binding.key);
		add(keymap, binding);
	}
}

static void complain_of_name(struct config *config, int line, const char *what, const char *name,
                             const struct strv *known, const char *advice)
{
	const char *meant = text_suggest(name, strv_items(known));
	if (meant)
		config_complain(config, line, "there is no %s \"%s\"; did you mean \"%s\"?", what,
		                name, meant);
	else
		config_complain(config, line, "there is no %s \"%s\"; %s", what, name, advice);
}

static const struct command *defined_command(const struct keymap *keymap, const char *name)
{
	return keymap->defined ? table_command(&keymap->defined->table, name) : NULL;
}

static void apply_line(struct keymap *keymap, struct config *config,
                       const struct config_binding *line)
{
	bool direct = text_equals(line->table, "direct");
	struct binding binding = {direct ? &keys_direct : &keys_after_prefix};
	struct strv tables = {0}, actions = {0};
	strv_push(&tables, "direct");
	for (size_t i = 0; i < keymap->table_count; i++) {
		const struct command_table *table = keymap->tables[i];
		if (table->name)
			strv_push(&tables, table->name);
		if (!text_equals(table->name, direct ? NULL : line->table))
			continue;
		if (table->name)
			binding.table = table;
		for (size_t k = 0; k < table->count; k++) {
			strv_push(&actions, table->commands[k].name);
			if (text_equals(table->commands[k].name, line->action))
				binding.command = &table->commands[k];
		}
	}
	if (!binding.command && text_equals(line->table, "copy"))
		binding.command = defined_command(keymap, line->action);
	if (!line->table)
		strv_push(&actions, "prefix");
	if (binding.command)
		bind_configured(keymap, config, line->line, binding, &line->keys);
	else if (actions.count > 0)
		complain_of_name(
			config, line->line, "action", line->action, &actions,
			"a line reads ACTION = KEY, and the help screen names the actions");
	else
		complain_of_name(config, line->line, "table of keys", line->table, &tables,
		                 "doc/keys.md names the sections");
	strv_finish(&tables);
	strv_finish(&actions);
}

static bool check_definition(const struct keymap *keymap, const struct config_command *definition,
                             struct error *error)
{
	const char *name = definition->name;
	if (keymap_command(keymap, name) || text_equals(name, "prefix"))
		return error_set(error, ERROR_USAGE,
		                 "there is a command \"%s\" already; choose another name", name);
	if (name[0] == '-' || name[strcspn(name, "\t'\"\\;#")])
		return error_set(error, ERROR_USAGE,
		                 "\"%s\" cannot be a name; use letters, digits and -", name);
	struct chain chain = {0};
	bool valid = chain_add(&chain, keymap->commands, span_of(definition->text), NULL, error);
	chain_finish(&chain);
	return valid;
}

static const char *keep_text(struct defined_commands *defined, const char *text)
{
	strv_push(&defined->texts, text);
	return defined->texts.items[defined->texts.count - 1];
}

void keymap_define(struct keymap *keymap, struct config *config, bool complains)
{
	if (keymap->defined && keymap->defined->table.count > 0) {
		keymap->table_count--;
		keymap->command_count -= keymap->defined->table.count;
	}
	struct defined_commands *defined =
		xcalloc(1, sizeof(*defined) + config->command_count * sizeof(struct command));
	defined->older = keymap->defined;
	defined->table = (struct command_table){"Your commands", defined->rows};
	keymap->defined = defined;
	keymap->commands =
		xreallocarray(keymap->commands, keymap->command_count + config->command_count + 1,
	                      sizeof(void *));
	keymap->commands[keymap->command_count] = NULL;
	for (size_t i = 0; i < config->command_count; i++) {
		const struct config_command *definition = &config->commands[i];
		struct error error;
		if (check_definition(keymap, definition, &error)) {
			struct command *row = &defined->rows[defined->table.count++];
			row->name = keep_text(defined, definition->name);
			row->line = keep_text(defined, definition->text);
			char *summary = xasprintf("%s: %s", row->name, row->line);
			row->summary = keep_text(defined, summary);
			free(summary);
			keymap->commands[keymap->command_count++] = row;
			keymap->commands[keymap->command_count] = NULL;
		} else if (complains) {
			config_complain(config, definition->line, "%s%s%s", error.cause,
			                error.next_step[0] ? "; " : "", error.next_step);
		}
	}
	keymap->command_count -= defined->table.count;
	if (defined->table.count > 0)
		keymap_add_table(keymap, &defined->table);
}

static void check_yielding_keys(const struct keymap *keymap, struct config *config)
{
	for (size_t i = 0; i < config->yield.words.count; i++) {
		const char *name = config->yield.words.items[i];
		struct key key;
		if (!key_parse(name, &key) || !keymap_find(keymap, &keys_direct, key))
			config_complain(config, config->yield.line,
			                "\"%s\" is no direct key; bind it under [keys.direct]",
			                name);
	}
}

void keymap_load(struct keymap *keymap, struct config *config)
{
	keymap_define(keymap, config, true);
	struct binding prefix = {&keys_direct};
	keymap->count = 0;
	bind_usual(keymap, prefix, "C-] F12");
	if (config->prefix.words.count > 0)
		bind_configured(keymap, config, config->prefix.line, prefix, &config->prefix.words);
	for (size_t i = 0; i < keymap->table_count; i++) {
		const struct command_table *table = keymap->tables[i];
		struct binding binding = {table->name ? table : &keys_after_prefix};
		for (size_t k = 0; k < table->count; k++) {
			binding.command = &table->commands[k];
			bind_usual(keymap, binding, binding.command->keys);
		}
	}
	for (size_t i = 0; i < config->binding_count; i++)
		apply_line(keymap, config, &config->bindings[i]);
	check_yielding_keys(keymap, config);
}

struct keymap *keymap_create(void)
{
	return xcalloc(1, sizeof(struct keymap));
}

void keymap_destroy(struct keymap *keymap)
{
	for (struct defined_commands *older; keymap->defined; keymap->defined = older) {
		older = keymap->defined->older;
		strv_finish(&keymap->defined->texts);
		free(keymap->defined);
	}
	free(keymap->tables);
	free(keymap->commands);
	free(keymap->bindings);
	free(keymap);
}

void keymap_add_table(struct keymap *keymap, const struct command_table *table)
{
	keymap->tables = xreallocarray(keymap->tables, keymap->table_count + 1, sizeof(void *));
	keymap->tables[keymap->table_count++] = table;
	keymap->commands = xreallocarray(keymap->commands, keymap->command_count + table->count + 1,
	                                 sizeof(void *));
	for (size_t i = 0; !table->name && i < table->count; i++)
		keymap->commands[keymap->command_count++] = &table->commands[i];
	keymap->commands[keymap->command_count] = NULL;
}

const struct command_table *keymap_table_at(const struct keymap *keymap, size_t index)
{
	return index < keymap->table_count ? keymap->tables[index] : NULL;
}

const struct command *const *keymap_commands(const struct keymap *keymap)
{
	return keymap->commands;
}

const struct command *keymap_command(const struct keymap *keymap, const char *name)
{
	const struct command *const *command = keymap->commands;
	while (*command && !text_equals((*command)->name, name))
		command++;
	return *command;
}

static const struct binding *find_meant(const struct keymap *keymap,
                                        const struct command_table *table, struct key key)
{
	const struct binding *binding = find(keymap, table, key);
	return binding ? binding : find(keymap, table, key_fallback(key));
}

bool keymap_is_prefix(const struct keymap *keymap, struct key key)
{
	const struct binding *binding = find_meant(keymap, &keys_direct, key);
	return binding && !binding->command;
}

size_t keymap_prefix_keys(const struct keymap *keymap, struct key *keys, size_t capacity)
{
	size_t count = 0;
	for (size_t i = 0; i < keymap->count && count < capacity; i++) {
		if (!keymap->bindings[i].command)
			keys[count++] = keymap->bindings[i].key;
	}
	return count;
}

const struct command *keymap_find(const struct keymap *keymap, const struct command_table *table,
                                  struct key key)
{
	const struct binding *binding = find_meant(keymap, table, key);
	if (binding)
		return binding->command;
	return table->parent ? keymap_find(keymap, table->parent, key) : NULL;
}

const struct command *keymap_find_input(const struct keymap *keymap,
                                        const struct command_table *table,
                                        const struct input_event *event)
{
	const struct command *command =
		input_key(event).code != 0 ? keymap_find(keymap, table, event->key) : NULL;
	if (command || !(input_is_cancel(event) || input_is_enter(event)))
		return command;
	return keymap_find(keymap, table,
	                   (struct key){input_is_enter(event) ? KEYCODE_ENTER : KEYCODE_ESCAPE});
}

struct key_name key_label(struct key key)
{
	key = key_normalize(key);
	struct key_name label = key_name(key);
	if (key.modifiers == MOD_CTRL && key.code > ' ' && key.code < KEYCODE_BACKSPACE)
		snprintf(label.text, sizeof(label.text), "^%c", toupper((int)key.code));
	return label;
}

static struct key_name binding_label(const struct binding *binding)
{
	if (!binding->table->name)
		return key_label(binding->key);
	bool is_escape = key_equals(binding->key, (struct key){KEYCODE_ESCAPE});
	return is_escape ? (struct key_name){"Esc"} : key_name(binding->key);
}

/* With no separator, only the first. */
static struct chord join_keys(const struct keymap *keymap, const struct command *command,
                              bool direct, const char *separator)
{
	struct chord chord = {""};
	for (size_t i = 0; i < keymap->count && (separator || !chord.text[0]); i++) {
		const struct binding *binding = &keymap->bindings[i];
		if (binding->command != command || (binding->table == &keys_direct) != direct)
			continue;
		if (command && binding->table->name &&
		    command == defined_command(keymap, command->name))
			continue;
		size_t used = strlen(chord.text);
		snprintf(chord.text + used, sizeof(chord.text) - used, "%s%s",
		         used ? separator : "", binding_label(binding).text);
	}
	return chord;
}

struct chord keymap_prefixes(const struct keymap *keymap)
{
	return join_keys(keymap, NULL, true, " or ");
}

struct chord keymap_keys(const struct keymap *keymap, const struct command *command, bool direct)
{
	return join_keys(keymap, command, direct, " ");
}

struct chord keymap_first_key(const struct keymap *keymap, const struct command *command)
{
	return join_keys(keymap, command, false, NULL);
}

struct chord keymap_chord(const struct keymap *keymap, const char *name)
{
	const struct command *command = keymap_command(keymap, name);
	struct chord chord = join_keys(keymap, command, true, NULL);
	if (chord.text[0])
		return chord;
	struct chord key = keymap_first_key(keymap, command);
	if (!key.text[0])
		key = keymap_first_key(keymap, keymap_command(keymap, "palette"));
	snprintf(chord.text, sizeof(chord.text), "%s %s", join_keys(keymap, NULL, true, NULL).text,
	         key.text);
	return chord;
}
