/* The file holds {"hosts": {URL: {"variable NAME": true, "secret NAME": true}}}. */
#include "backend/drivers/remote/lending.h"

#include <string.h>

#include "backend/drivers/remote/driver.h"
#include "backend/wire/request.h"
#include "backend/wire/secrets.h"
#include "backend/wire/stored_state.h"
#include "proto/bucket.h"
#include "store/named_secrets.h"

static const struct state_file file = {.name = "lent-names.json", .version = 1};

struct lending {
	struct call *call;
	const struct sandbox_settings *given;
	operation *next;
	const json_t *allowed; /* may be NULL */
};

static const char *key_of(struct call *call, const char *kind, const char *entry)
{
	return route_format(call, "%s %.*s", kind, (int)strcspn(entry, "@"), entry);
}

/* Adds it if need be. */
static json_t *member(json_t *object, const char *key)
{
	if (!json_is_object(json_object_get(object, key)))
		json_object_set_new(object, key, json_object());
	return json_object_get(object, key);
}

static void note(struct call *call, json_t *root, const char *kind, const struct strv *entries)
{
	const char *host = remote_endpoint_of(call->backend)->address;
	for (const char *const *entry = strv_items(entries); *entry; entry++)
		if (!strchr(*entry, '='))
			json_object_set_new(member(member(root, "hosts"), host),
			                    key_of(call, kind, *entry), json_true());
}

static bool note_given(void *context, json_t *root, struct error *error)
{
	const struct lending *lending = context;
	note(lending->call, root, "variable", &lending->given->environment);
	note(lending->call, root, "secret", &lending->given->secrets);
	if (lending->given->mounts.count > 0)
		note(lending->call, root, "secret",
		     &(struct strv){(char *[]){BUCKET_KEY_ID, BUCKET_SECRET_KEY, NULL}, 2});
	return true;
}

static struct lending *lending_of(const struct call *call)
{
	return ((struct far_call *)call->state)->lending;
}

static void on_loaded(struct call *call, const struct error *error, json_t *root)
{
	struct lending *lending = lending_of(call);
	lending->allowed = json_object_get(json_object_get(root, "hosts"),
	                                   remote_endpoint_of(call->backend)->address);
	if (error)
		call_end(call, error);
	else
		lending->next(call);
}

static void load(struct call *call, const struct error *error)
{
	if (error)
		call_end(call, error);
	else
		stored_state_load(call, &file, on_loaded);
}

void lending_start(struct call *call, const struct sandbox_settings *given, operation *next)
{
	struct lending *lending =
		call_keep(call, &(struct lending){call, given, next}, sizeof(*lending));
	((struct far_call *)call->state)->lending = lending;
	if (given)
		stored_state_change(call, &file, note_given, lending, load);
	else
		load(call, NULL);
}

static bool allows(const struct lending *lending, const char *kind, const char *name)
{
	return json_get_flag(lending->allowed, key_of(lending->call, kind, name));
}

void lending_filter_variables(const struct call *call, struct strv *variables)
{
	struct strv kept = {0};
	for (const char *const *entry = strv_items(variables); *entry; entry++)
		if (strchr(*entry, '=') || allows(lending_of(call), "variable", *entry))
			strv_push(&kept, *entry);
	strv_finish(variables);
	*variables = kept;
}

static json_t *secrets_of(const struct call *call)
{
	return member(((struct far_call *)call->state)->arguments, "secrets");
}

static void on_secret_found(struct call *call, json_t *values)
{
	json_object_update_new(secrets_of(call), values);
	lending_of(call)->next(call);
}

bool lending_add_secret(struct call *call, const struct error *error, operation *again)
{
	struct lending *lending = lending_of(call);
	const char *name = named_secret_not_lent(error);
	if (!name || strchr(name, '@') || !allows(lending, "secret", name) ||
	    json_object_get(secrets_of(call), name))
		return false;
	lending->next = again;
	secrets_find(call, json_pack("{ss}", name, name), on_secret_found);
	return true;
}
