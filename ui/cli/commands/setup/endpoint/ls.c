#include "cli/invocation.h"
#include "cli/table.h"
#include "client/endpoints/endpoints.h"

struct row {
	const char *name;
	const char *url; /* this and the next two may be NULL */
	const char *kind;
	const char *key;
	bool is_default;
};

static const char *key_place(const struct endpoint_record *record)
{
	if (record->key_command)
		return "command";
	return record->key_id[0] ? "stored" : NULL;
}

static struct row row_at(const struct invocation *invocation, size_t index)
{
	struct error unused;
	const struct backend *backend = client_endpoint_at(invocation->client, index);
	struct row row = {
		.name = backend_name(backend),
		.kind = LOCAL_ENDPOINT,
		.is_default = backend == client_endpoint(invocation->client, NULL, &unused),
	};
	const struct endpoint_record *record = endpoints_record(invocation->endpoints, row.name);
	if (record) {
		row.url = record->url;
		row.kind = record->kind;
		row.key = key_place(record);
	}
	return row;
}

static void print_as_json(const struct invocation *invocation)
{
	json_t *array = json_array();
	for (size_t i = 0; i < client_endpoint_count(invocation->client); i++) {
		struct row row = row_at(invocation, i);
		json_array_append_new(array, json_pack("{s:s, s:s?, s:s?, s:s?, s:b}", "name",
		                                       row.name, "url", row.url, "kind", row.kind,
		                                       "key", row.key, "default", row.is_default));
	}
	output_json(array);
}

static void print_as_table(const struct invocation *invocation)
{
	static const char *const headings[] = {"ENDPOINT", "URL", "KEY", "KIND", ""};
	struct table table = {.columns = COUNT_OF(headings)};
	table_add_headings(&table, headings);
	for (size_t i = 0; i < client_endpoint_count(invocation->client); i++) {
		struct row row = row_at(invocation, i);
		table_add(&table, EMPHASIS_STRONG, "%s", row.name);
		table_add(&table, EMPHASIS_NONE, "%s", row.url ? row.url : "-");
		table_add(&table, EMPHASIS_NONE, "%s", row.key ? row.key : "-");
		table_add(&table, EMPHASIS_NONE, "%s", row.kind ? row.kind : "-");
		table_add(&table, EMPHASIS_GOOD, "%s", row.is_default ? "(default)" : "");
	}
	table_print(&table);
}

static bool run(struct invocation *invocation, struct error *error)
{
	if (arguments_has(invocation->arguments, "json"))
		print_as_json(invocation);
	else
		print_as_table(invocation);
	return true;
}

const struct command command_endpoint_ls = {
	.name = "endpoint ls",
	.summary = "List the endpoints",
	.details =
		"It contacts none of them, and needs no passphrase. To test them: dunemux doctor\n",
	.flags = listing_flags,
	.manages_endpoints = true,
	.run = run,
};
