#include "tui/features/copy/copy_private.h"

#include <stdio.h>
#include <stdlib.h>

struct copy_binding {
	struct key key;
	const struct copy_action *action;
};

struct copy_keys {
	struct copy_binding *bindings; /* no key is here twice */
	size_t count, capacity;
};

static void unbind(struct copy_keys *keys, const struct key *key, const struct copy_action *action)
{
	size_t kept = 0;
	for (size_t i = 0; i < keys->count; i++) {
		struct copy_binding binding = keys->bindings[i];
		if (binding.action != action && !(key && key_equals(binding.key, *key)))
			keys->bindings[kept++] = binding;
	}
	keys->count = kept;
}

static bool bind_key(struct copy_keys *keys, const char *name, const struct copy_action *action)
{
	struct key key;
	if (!key_parse(name, &key))
		return false;
	unbind(keys, &key, NULL);
	keys->bindings =
		xgrow(keys->bindings, &keys->capacity, keys->count + 1, sizeof(*keys->bindings));
	keys->bindings[keys->count++] = (struct copy_binding){key, action};
	return true;
}

static void bind_usual_keys(struct copy_keys *keys, const struct copy_action *action)
{
	char *names = xstrdup(action->keys);
	for (char *rest = names; rest;)
		bind_key(keys, strsep(&rest, " "), action);
	free(names);
}

static const struct copy_action *find_action(const char *name)
{
	for (const struct copy_action *action = copy_actions(); action->name; action++) {
		if (text_equals(action->name, name))
			return action;
	}
	return NULL;
}

static void complain_of_action(struct config *config, const struct config_binding *binding)
{
	struct strv names = {0};
	for (const struct copy_action *action = copy_actions(); action->name; action++)
		strv_push(&names, action->name);
	const char *meant = text_suggest(binding->action, strv_items(&names));
	if (meant)
		config_complain(config, binding->line,
		                "copy mode has no action \"%s\"; did you mean \"%s\"?",
		                binding->action, meant);
	else
		config_complain(config, binding->line,
		                "copy mode has no action \"%s\"; the help screen lists them",
		                binding->action);
	strv_finish(&names);
}

static void apply_binding(struct copy_keys *keys, struct config *config,
                          const struct config_binding *binding)
{
	const struct copy_action *action = find_action(binding->action);
	if (!action) {
		complain_of_action(config, binding);
		return;
	}
	for (size_t i = 0; i < binding->keys.count; i++) {
		struct key key;
		if (!key_parse(binding->keys.items[i], &key)) {
			config_complain(
				config, binding->line,
				"\"%s\" is not a key; write keys like y, C-v, M-w or PageUp",
				binding->keys.items[i]);
			return;
		}
	}
	unbind(keys, NULL, action);
	for (size_t i = 0; i < binding->keys.count; i++)
		bind_key(keys, binding->keys.items[i], action);
}

void copy_keys_reload(struct copy_keys *keys, struct config *config)
{
	keys->count = 0;
	for (const struct copy_action *action = copy_actions(); action->name; action++)
		bind_usual_keys(keys, action);
	for (size_t i = 0; config && i < config->binding_count; i++) {
		if (config->bindings[i].table == KEYS_COPY_MODE)
			apply_binding(keys, config, &config->bindings[i]);
	}
}

struct copy_keys *copy_keys_create(struct config *config)
{
	struct copy_keys *keys = xcalloc(1, sizeof(*keys));
	copy_keys_reload(keys, config);
	return keys;
}

void copy_keys_destroy(struct copy_keys *keys)
{
	if (keys)
		free(keys->bindings);
	free(keys);
}

const struct copy_action *copy_keys_find(const struct copy_keys *keys, struct key key)
{
	for (size_t i = 0; i < keys->count; i++) {
		if (key_equals(keys->bindings[i].key, key))
			return keys->bindings[i].action;
	}
	return NULL;
}

bool copy_keys_first(const struct copy_keys *keys, const char *action, struct key *key)
{
	for (size_t i = 0; i < keys->count; i++) {
		if (text_equals(keys->bindings[i].action->name, action)) {
			*key = keys->bindings[i].key;
			return true;
		}
	}
	return false;
}

bool copy_keys_help(const struct copy_keys *keys, size_t index, struct copy_key_help *help)
{
	const struct copy_action *action = copy_actions();
	for (; action->name && index > 0; index--)
		action++;
	if (!action->name)
		return false;
	*help = (struct copy_key_help){.action = action->name, .summary = action->summary};
	for (size_t i = 0; i < keys->count; i++) {
		size_t length = strlen(help->keys);
		if (keys->bindings[i].action == action)
			snprintf(help->keys + length, sizeof(help->keys) - length, "%s%s",
			         length ? " " : "", key_name(keys->bindings[i].key).text);
	}
	return true;
}
