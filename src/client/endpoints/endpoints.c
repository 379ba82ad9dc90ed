#include "client/endpoints/endpoints.h"

#include <stdlib.h>

#include "backend/network.h"
#include "base/paths.h"
#include "base/text.h"
#include "client/endpoints/address.h"
#include "client/endpoints/credentials.h"
#include "client/endpoints/registry.h"
#include "client/endpoints/stored_secrets.h"
#include "remote/near/command_url.h"
#include "store/named_secrets.h"

struct endpoints *endpoints_create(struct client *client)
{
	struct endpoints *endpoints = xcalloc(1, sizeof(*endpoints));
	endpoints->client = client;
	endpoints->keyring = keyring_create(client_loop(client));
	list_init(&endpoints->sources);
	login_prompts_init(&endpoints->prompts);
	struct error unused;
	struct backend_config local = {.name = LOCAL_ENDPOINT, .url = LOCAL_URL};
	struct backend *backend = backend_create(client_loop(client), &local, &unused);
	*backend_secret_unlocker(backend) =
		(struct secret_unlocker){stored_secrets_unlock, endpoints->keyring};
	client_add_endpoint(client, backend);
	return endpoints;
}

void endpoints_destroy(struct endpoints *endpoints)
{
	LIST_FOR_EACH (struct credential_source, source, &endpoints->sources, link)
		credential_source_destroy(source);
	named_secrets_unlock(NULL);
	keyring_destroy(endpoints->keyring);
	free(endpoints);
}

struct credential_source *registry_find(const struct endpoints *endpoints, const char *name)
{
	LIST_FOR_EACH (struct credential_source, source, &endpoints->sources, link)
		if (!source->retired && text_equals(source->record.name, name))
			return source;
	return NULL;
}

bool registry_add(struct endpoints *endpoints, struct credential_source *source,
                  struct error *error)
{
	char *advice =
		source->stored
			? xasprintf("set a new one with: dunemux endpoint key %s",
	                            source->record.name)
			: xstrdup("set SANDBOX_API_KEY to the key that it was deployed with");
	struct backend *backend = credential_source_create_backend(
		source, client_loop(endpoints->client), advice, &endpoints->prompts, error);
	free(advice);
	if (!backend) {
		credential_source_destroy(source);
		return false;
	}
	*backend_secret_unlocker(backend) =
		(struct secret_unlocker){stored_secrets_unlock, endpoints->keyring};
	list_append(&endpoints->sources, &source->link);
	client_add_endpoint(endpoints->client, backend);
	return true;
}

static bool has_access_flags(const struct endpoint_choice *choice)
{
	return choice->header_file || choice->ca_file || choice->allow_http;
}

static bool apply_access_flags(struct credential_source *source,
                               const struct endpoint_choice *choice, struct error *error)
{
	if (has_access_flags(choice) && !address_takes_key(source->record.url, error))
		return false;
	source->record.allow_http |= choice->allow_http;
	if (choice->header_file) {
		source->headers = credentials_read_headers(choice->header_file, error);
		if (!source->headers)
			return false;
	}
	return !choice->ca_file || credential_source_set_ca_file(source, choice->ca_file, error);
}

/* `flags` is NULL unless they are meant for this one. */
static bool add_source(struct endpoints *endpoints, struct credential_source *source,
                       const struct endpoint_choice *flags, struct error *error)
{
	if (!flags || apply_access_flags(source, flags, error))
		return registry_add(endpoints, source, error);
	credential_source_destroy(source);
	return false;
}

static bool add_stored(struct endpoints *endpoints, const struct endpoint_file *file,
                       const char *in_use, const struct endpoint_choice *choice,
                       struct error *error)
{
	for (size_t i = 0; i < file->count; i++) {
		struct credential_source *source =
			credential_source_create(endpoints->keyring, &file->records[i]);
		source->stored = true;
		bool is_in_use = text_equals(file->records[i].name, in_use);
		if (!add_source(endpoints, source, is_in_use ? choice : NULL, error))
			return false;
	}
	return true;
}

static bool choose_url(struct endpoints *endpoints, const char *text,
                       const struct endpoint_choice *choice, struct error *error)
{
	char *url = address_normalize(text, error);
	if (!url)
		return false;
	struct credential_source *source = credential_source_create(
		endpoints->keyring, &(struct endpoint_record){.name = url, .url = url});
	const char *key = command_url_is(url) ? NULL : getenv("SANDBOX_API_KEY");
	bool has_key = key && span_trim(span_of(key)).length > 0;
	source->key = has_key ? credentials_clean_key(span_of(key), error) : NULL;

	bool chosen = false;
	if (has_key && !source->key) {
		error_wrap(error, "SANDBOX_API_KEY");
		credential_source_destroy(source);
	} else {
		chosen = add_source(endpoints, source, choice->named_by_target ? NULL : choice,
		                    error) &&
		         client_choose_endpoint(endpoints->client, url, error);
	}
	free(url);
	return chosen;
}

static const char *explicit_choice(const struct endpoint_choice *choice)
{
	const char *variable = getenv("DUNEMUX_ENDPOINT");
	if (choice->endpoint)
		return choice->endpoint;
	return variable && *variable ? variable : NULL;
}

static const char *configured_default(const struct endpoints *endpoints,
                                      const struct endpoint_file *file)
{
	const struct strv *words = &client_config(endpoints->client)->default_endpoint.words;
	return words->count > 0 ? words->items[0] : file->default_name;
}

static bool choose_configured(struct endpoints *endpoints, const char *name, struct error *error)
{
	struct config *config = client_config(endpoints->client);
	if (!name || client_choose_endpoint(endpoints->client, name, error))
		return true;
	if (config->default_endpoint.words.count > 0)
		config_complain(config, config->default_endpoint.line, "%s; %s", error->cause,
		                error->next_step);
	return error_wrap(error, "the default endpoint");
}

static bool load(struct endpoints *endpoints, const struct endpoint_choice *choice,
                 const struct endpoint_file *file, struct error *error)
{
	const char *chosen = explicit_choice(choice);
	if (!chosen)
		chosen = configured_default(endpoints, file);
	const char *in_use = choice->named_by_target ? choice->named_by_target : chosen;
	if (!add_stored(endpoints, file, in_use, choice, error))
		return false;
	if (has_access_flags(choice) && (!in_use || text_equals(in_use, LOCAL_ENDPOINT))) {
		error_set(error, ERROR_USAGE,
		          "--header-file, --ca-file and --allow-http mean nothing to local "
		          "sandboxes");
		return error_advise(error, "choose an endpoint with -e");
	}
	if (!explicit_choice(choice))
		return choose_configured(endpoints, chosen, error) || choice->named_by_target;
	if (address_looks_like_url(chosen))
		return choose_url(endpoints, chosen, choice, error);
	return client_choose_endpoint(endpoints->client, chosen, error) ||
	       (!choice->endpoint && error_wrap(error, "DUNEMUX_ENDPOINT"));
}

bool endpoints_load(struct endpoints *endpoints, const struct endpoint_choice *choice,
                    struct error *error)
{
	const char *chosen = explicit_choice(choice);
	const char *in_use = choice->named_by_target ? choice->named_by_target : chosen;
	endpoints->chosen_explicitly = chosen || has_access_flags(choice);
	bool is_url = in_use && (address_looks_like_url(in_use) || text_equals(in_use, "-"));
	if (!is_url && !path_check_home(error))
		return false;
	struct endpoint_file file = {0};
	bool readable = endpoint_file_read(&file, error);
	if (!readable) {
		endpoint_file_finish(&file);
		config_complain(client_config(endpoints->client), 0, "%s", error->cause);
	}
	bool needs_file = !is_url && !text_equals(in_use, LOCAL_ENDPOINT);
	bool loaded = (readable || !needs_file) && load(endpoints, choice, &file, error);
	endpoint_file_finish(&file);
	return loaded;
}

bool endpoints_load_stored(struct endpoints *endpoints, struct error *error)
{
	struct endpoint_file file = {0};
	bool loaded = path_check_home(error) && endpoint_file_read(&file, error) &&
	              add_stored(endpoints, &file, NULL, NULL, error);
	/* A default that does not exist may be just what is about to be added. */
	struct error ignored;
	if (loaded)
		client_choose_endpoint(endpoints->client, configured_default(endpoints, &file),
		                       &ignored);
	endpoint_file_finish(&file);
	return loaded;
}

bool endpoints_chosen_explicitly(const struct endpoints *endpoints)
{
	return endpoints->chosen_explicitly;
}

struct keyring *endpoints_keyring(const struct endpoints *endpoints)
{
	return endpoints->keyring;
}

struct login_prompts *endpoints_login_prompts(struct endpoints *endpoints)
{
	return &endpoints->prompts;
}

const struct endpoint_record *endpoints_record(const struct endpoints *endpoints, const char *name)
{
	struct credential_source *source = registry_find(endpoints, name);
	return source ? &source->record : NULL;
}
