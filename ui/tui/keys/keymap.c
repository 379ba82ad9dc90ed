#include "tui/keys/keymap.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* A prefix is a direct binding with no action. */
struct binding {
	enum config_key_table table;
	struct key key;
	const struct action *action;
};

struct keymap {
	struct binding *bindings;
	size_t count, capacity;
};

static const struct binding *find(const struct keymap *keymap, enum config_key_table table,
                                  struct key key)
{
	for (size_t i = 0; i < keymap->count; i++) {
		const struct binding *binding = &keymap->bindings[i];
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
	keymap->bindings[keymap->count++] = binding;
}

static void unbind(struct keymap *keymap, enum config_key_table table, const struct action *action)
{
	for (size_t i = keymap->count; i-- > 0;) {
		if (keymap->bindings[i].table == table && keymap->bindings[i].action == action)
			drop(keymap, &keymap->bindings[i]);
	}
}

static void bind_usual(struct keymap *keymap, struct binding binding, const char *keys)
{
	char *names = xstrdup(keys);
	char *rest = NULL;
	for (char *name = strtok_r(names, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
		if (key_parse(name, &binding.key) && !keymap_is_prefix(keymap, binding.key))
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
	else if (binding.action && keymap_is_prefix(keymap, binding.key))
		config_complain(config, line, "\"%s\" is the prefix; choose another key", name);
	else if (binding.action && binding.table == KEYS_DIRECT && key_character(binding.key))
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
	unbind(keymap, binding.table, binding.action);
	for (size_t i = 0; i < names->count; i++) {
		key_parse(names->items[i], &binding.key);
		add(keymap, binding);
	}
}

static void complain_of_action(struct config *config, const struct config_binding *line)
{
	struct strv names = {0};
	const struct action *action;
	for (size_t i = 0; (action = action_at(i)); i++)
		strv_push(&names, action->name);
	strv_push(&names, "prefix");
	const char *meant = text_suggest(line->action, strv_items(&names));
	if (meant)
		config_complain(config, line->line,
		                "there is no action \"%s\"; did you mean \"%s\"?", line->action,
		                meant);
	else
		config_complain(
			config, line->line,
			"there is no action \"%s\"; a line reads ACTION = KEY, and the help "
			"screen names the actions",
			line->action);
	strv_finish(&names);
}

struct keymap *keymap_create(struct config *config)
{
	struct keymap *keymap = xcalloc(1, sizeof(*keymap));
	struct binding prefix = {.table = KEYS_DIRECT};
	bind_usual(keymap, prefix, "C-] F12");
	if (config->prefix.words.count > 0)
		bind_configured(keymap, config, config->prefix.line, prefix, &config->prefix.words);

	const struct action *action;
	for (size_t i = 0; (action = action_at(i)); i++)
		bind_usual(keymap, (struct binding){KEYS_AFTER_PREFIX, .action = action},
		           action->keys);

	for (size_t i = 0; i < config->binding_count; i++) {
		const struct config_binding *line = &config->bindings[i];
		struct binding binding = {line->table, .action = action_named(line->action)};
		if (line->table == KEYS_COPY_MODE)
			continue;
		if (binding.action)
			bind_configured(keymap, config, line->line, binding, &line->keys);
		else
			complain_of_action(config, line);
	}
	return keymap;
}

void keymap_destroy(struct keymap *keymap)
{
	if (keymap)
		free(keymap->bindings);
	free(keymap);
}

bool keymap_is_prefix(const struct keymap *keymap, struct key key)
{
	const struct binding *binding = find(keymap, KEYS_DIRECT, key);
	return binding && !binding->action;
}

size_t keymap_prefix_keys(const struct keymap *keymap, struct key *keys, size_t capacity)
{
	size_t count = 0;
	for (size_t i = 0; i < keymap->count && count < capacity; i++) {
		if (!keymap->bindings[i].action)
			keys[count++] = keymap->bindings[i].key;
	}
	return count;
}

const struct action *keymap_find(const struct keymap *keymap, enum config_key_table table,
                                 struct key key)
{
	const struct binding *binding = find(keymap, table, key);
	return binding ? binding->action : NULL;
}

struct key_name key_label(struct key key)
{
	key = key_normalize(key);
	struct key_name label = key_name(key);
	if (key.modifiers == MOD_CTRL && key.code > ' ' && key.code < KEYCODE_BACKSPACE)
		snprintf(label.text, sizeof(label.text), "^%c", toupper((int)key.code));
	return label;
}

static const struct binding *first_binding(const struct keymap *keymap, enum config_key_table table,
                                           const struct action *action)
{
	for (size_t i = 0; i < keymap->count; i++) {
		if (keymap->bindings[i].table == table && keymap->bindings[i].action == action)
			return &keymap->bindings[i];
	}
	return NULL;
}

static struct chord join_keys(const struct keymap *keymap, enum config_key_table table,
                              const struct action *action, const char *separator)
{
	struct chord chord = {""};
	for (size_t i = 0; i < keymap->count; i++) {
		const struct binding *binding = &keymap->bindings[i];
		if (binding->table != table || binding->action != action)
			continue;
		size_t used = strlen(chord.text);
		snprintf(chord.text + used, sizeof(chord.text) - used, "%s%s",
		         used ? separator : "", key_label(binding->key).text);
	}
	return chord;
}

struct chord keymap_prefixes(const struct keymap *keymap)
{
	return join_keys(keymap, KEYS_DIRECT, NULL, " or ");
}

struct chord keymap_keys(const struct keymap *keymap, enum config_key_table table,
                         const struct action *action)
{
	return join_keys(keymap, table, action, " ");
}

bool keymap_first_key(const struct keymap *keymap, const struct action *action,
                      struct key_name *label)
{
	const struct binding *binding = first_binding(keymap, KEYS_AFTER_PREFIX, action);
	if (binding)
		*label = key_label(binding->key);
	return binding;
}

struct chord keymap_chord(const struct keymap *keymap, const char *name)
{
	const struct action *action = action_named(name);
	const struct binding *direct = first_binding(keymap, KEYS_DIRECT, action);
	struct key_name key = {""};
	struct chord chord;
	if (direct) {
		snprintf(chord.text, sizeof(chord.text), "%s", key_label(direct->key).text);
		return chord;
	}
	if (!keymap_first_key(keymap, action, &key))
		keymap_first_key(keymap, action_named("palette"), &key);
	snprintf(chord.text, sizeof(chord.text), "%s %s",
	         key_label(first_binding(keymap, KEYS_DIRECT, NULL)->key).text, key.text);
	return chord;
}
