/* The file holds {"secrets": {NAME: ID}}, where ID is the key store's. */
#include "store/named_secrets.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "base/log.h"
#include "proto/json.h"
#include "store/secret.h"
#include "store/state_file.h"

#define LOCKED "the key store is locked"
#define NOT_LENT "to start, the sandbox needs the secret "

static const struct state_file file = {.name = "secrets.json", .version = 1};

static pthread_mutex_t key_lock = PTHREAD_MUTEX_INITIALIZER;
static struct master_key *unlocked;
static bool only_lent;
static struct list loans = {&loans, &loans}; /* under the same lock */

struct secret_loan {
	struct list link;
	char *name, *value;
};

/* What the key store binds it to. No URL looks like this. The caller frees it. */
static char *owner_of(const char *name)
{
	return xasprintf("secret %s", name);
}

static bool check_shape(const json_t *root, struct error *error)
{
	const json_t *secrets = json_object_get(root, "secrets");
	return !secrets || json_is_object(secrets) ||
	       state_file_damaged(&file, "it holds no list of secrets", error);
}

/* A new reference to the object from name to id, or NULL. */
static json_t *read_ids(struct error *error)
{
	json_t *root = state_file_read(&file, error), *ids = NULL;
	if (root && check_shape(root, error)) {
		ids = json_incref(json_object_get(root, "secrets"));
		ids = ids ? ids : json_object();
	}
	json_decref(root);
	return ids;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

bool named_secrets_list(struct strv *names, struct error *error)
{
	json_t *ids = read_ids(error);
	if (!ids)
		return false;
	for (void *at = json_object_iter(ids); at; at = json_object_iter_next(ids, at))
		strv_push(names, json_object_iter_key(at));
	json_decref(ids);
	if (names->count > 0)
		qsort(names->items, names->count, sizeof(*names->items), compare_names);
	return true;
}

struct id_swap {
	const char *name;
	char id[SECRET_ID_SIZE], old_id[SECRET_ID_SIZE]; /* empty for none */
};

static bool swap_id(void *context, json_t *root, struct error *error)
{
	struct id_swap *swap = context;
	if (!check_shape(root, error))
		return false;
	if (!json_object_get(root, "secrets"))
		json_object_set_new(root, "secrets", json_object());
	json_t *ids = json_object_get(root, "secrets");
	const char *old = json_get_string(ids, swap->name);
	snprintf(swap->old_id, sizeof(swap->old_id), "%s", old ? old : "");
	if (swap->id[0])
		json_object_set_new(ids, swap->name, json_string(swap->id));
	else if (json_object_del(ids, swap->name) != 0)
		return error_set(error, ERROR_NOT_FOUND, "there is no secret \"%s\"", swap->name) ||
		       error_advise(error, "list them with: dunemux secret ls");
	return true;
}

/* The old value goes last, so whenever we die the name has one. */
bool named_secret_store(const struct master_key *master, const char *name, const char *value,
                        struct error *error)
{
	struct id_swap swap = {name};
	struct error ignored;
	char *owner = owner_of(name);
	bool added = key_store_add(master, owner, value, swap.id, error);
	free(owner);
	bool stored = added && state_file_update(&file, swap_id, &swap, error);
	if (added && (!stored || swap.old_id[0]))
		key_store_remove(stored ? swap.old_id : swap.id, &ignored);
	return stored;
}

bool named_secret_remove(const char *name, struct error *error)
{
	struct id_swap swap = {name};
	return state_file_update(&file, swap_id, &swap, error) &&
	       key_store_remove(swap.old_id, error);
}

static char *read_stored(const char *name, const char *id, struct error *error)
{
	char *owner = owner_of(name), *value = NULL;
	pthread_mutex_lock(&key_lock);
	if (unlocked)
		value = key_store_read(unlocked, owner, id, error);
	if (!unlocked || (!value && error->kind == ERROR_CONFLICT))
		error_set(error, ERROR_DENIED, LOCKED ", and holds the secret %s", name);
	pthread_mutex_unlock(&key_lock);
	free(owner);
	return value;
}

/* It goes into a header. */
static char *copy_variable(const char *name, struct span value, struct error *error)
{
	for (size_t i = 0; i < value.length; i++)
		if (value.data[i] < ' ' || value.data[i] > '~' || i == SECRET_MAX_SIZE) {
			error_set(error, ERROR_USAGE,
			          "the secret in $%s is not one line of plain ASCII, up to 16 KiB",
			          name);
			return NULL;
		}
	return secret_copy(value);
}

static char *find_lent(const char *name, struct error *error)
{
	char *value = NULL;
	pthread_mutex_lock(&key_lock);
	LIST_FOR_EACH (struct secret_loan, loan, &loans, link)
		if (strcmp(loan->name, name) == 0)
			secret_set(&value, loan->value);
	pthread_mutex_unlock(&key_lock);
	if (!value) {
		error_set(error, ERROR_DENIED, NOT_LENT "%s", name);
		error_advise(error,
		             "start it with `dunemux new`, from where it was given --secret");
	}
	return value;
}

char *named_secret_find(const char *name, struct error *error)
{
	if (only_lent)
		return find_lent(name, error);
	const char *variable = getenv(name);
	struct span given = span_trim(span_of(variable ? variable : ""));
	json_t *ids = given.length > 0 ? NULL : read_ids(error);
	const char *id = json_get_string(ids, name);
	char *value = NULL;
	if (given.length > 0) {
		value = copy_variable(name, given, error);
	} else if (id) {
		value = read_stored(name, id, error);
	} else if (ids) {
		error_set(error, ERROR_USAGE, "the secret %s has no value", name);
		error_advise(error, "export it, or store it with: dunemux secret set %s", name);
	}
	json_decref(ids);
	log_mask(value);
	return value;
}

bool named_secret_was_locked(const struct error *error)
{
	return error->kind == ERROR_DENIED && span_starts_with(span_of(error->cause), LOCKED);
}

void named_secrets_unlock(const struct master_key *master)
{
	pthread_mutex_lock(&key_lock);
	master_key_destroy(unlocked);
	unlocked = master ? master_key_copy(master) : NULL;
	pthread_mutex_unlock(&key_lock);
}

void named_secrets_use_only_lent(void)
{
	only_lent = true;
}

struct secret_loan *named_secret_lend(const char *name, const char *value)
{
	struct secret_loan *loan = xmalloc(sizeof(*loan));
	*loan = (struct secret_loan){.name = xstrdup(name), .value = secret_copy(span_of(value))};
	pthread_mutex_lock(&key_lock);
	list_append(&loans, &loan->link);
	pthread_mutex_unlock(&key_lock);
	return loan;
}

void named_secret_take_back(struct secret_loan *loan)
{
	pthread_mutex_lock(&key_lock);
	list_remove(&loan->link);
	pthread_mutex_unlock(&key_lock);
	secret_free(loan->value);
	free(loan->name);
	free(loan);
}

const char *named_secret_not_lent(const struct error *error)
{
	return span_starts_with(span_of(error->cause), NOT_LENT) ? error->cause + strlen(NOT_LENT)
	                                                         : NULL;
}
