/* The stored endpoints, secrets and names. A file that is refused is never overwritten. */
#include <stdlib.h>

#include "client/core/client.h"
#include "client/endpoints/endpoints.h"
#include "client/monitor/handover.h"
#include "harness.h"
#include "loop/loop.h"
#include "store/endpoint_file.h"
#include "store/named_secrets.h"
#include "store/remembered.h"

#define URL "https://bridge.example"

static void check_change(bool changed, const struct error *error, const char *name,
                         struct span file)
{
	if (changed)
		return;
	check_error(error);
	CHECK(state_file_holds(name, file));
}

static void use_endpoints(struct span contents)
{
	struct endpoint_file file = {0};
	struct error error;
	write_state_file("endpoints.json", contents);
	bool readable = endpoint_file_read(&file, &error);
	endpoint_file_finish(&file);
	bool added = endpoint_file_add(&(struct endpoint_record){"new", URL}, &error);
	check_change(added, &error, "endpoints.json", contents);
	CHECK(readable || !added);
}

static bool name_job(void *context, json_t *root, struct error *error)
{
	return remembered_set_name(root, URL, "web", "id", "build", error);
}

static void use_remembered(struct span contents)
{
	struct remembered_names names = {0};
	struct strv sandboxes = {0};
	struct error error;
	write_state_file("remembered.json", contents);
	json_t *root = state_file_read(&remembered_file, &error);
	bool readable = root && remembered_sandboxes(root, URL, &sandboxes, &error) &&
	                remembered_names_read(root, URL, "web", &names, &error);
	json_decref(root);
	CHECK(names.ids.count == names.names.count);
	remembered_names_finish(&names);
	strv_finish(&sandboxes);
	bool named = state_file_update(&remembered_file, name_job, NULL, &error);
	check_change(named, &error, "remembered.json", contents);
	CHECK(readable || !named);
}

static void use_secrets(struct span contents)
{
	struct strv names = {0};
	struct error error;
	write_state_file("secrets.json", contents);
	bool readable = named_secrets_list(&names, &error);
	strv_finish(&names);
	CHECK(!named_secret_find("TOKEN", &error));
	check_error(&error);
	bool removed = named_secret_remove("TOKEN", &error);
	check_change(removed, &error, "secrets.json", contents);
	CHECK(readable || !removed);
}

/* It brings an endpoint to the monitor. */
static void use_handover(struct span message)
{
	struct loop *loop = loop_create_manual();
	struct client *client = client_create(loop, config_parse("config", span_of("")));
	struct endpoints *endpoints = endpoints_create(client);
	struct sandbox_ref sandbox;
	struct error error;
	char *config_path = NULL;
	if (!handover_read(endpoints, message, &sandbox, &config_path, &error))
		check_error(&error);
	free(config_path);
	client_destroy(client);
	endpoints_destroy(endpoints);
	loop_destroy(loop);
}

void fuzz_state(struct span input)
{
	use_endpoints(input);
	use_remembered(input);
	use_secrets(input);
	use_handover(input);
}
