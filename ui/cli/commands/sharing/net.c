#include <inttypes.h>

#include "cli/lookup.h"
#include "cli/table.h"
#include "client/network/traffic_watch.h"

struct traffic_listing {
	struct outcome outcome;
	bool as_json, follows;
	struct host_text remedy; /* of the latest refusal */
};

static json_t *item_of(const struct traffic *traffic)
{
	return json_pack("{s:s, s:i, s:b, s:I, s:o, s:o}", "host", traffic->host, "port",
	                 traffic->port, "allowed", traffic->allowed, "count",
	                 (json_int_t)traffic->count, "last", output_json_time(traffic->last_ms),
	                 "problem", output_json_text(traffic->problem));
}

static const char *verdict_of(const struct traffic *traffic)
{
	return traffic->allowed ? "allowed" : "refused";
}

static void print_json(const struct traffic *items, size_t count)
{
	json_t *array = json_array();
	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, item_of(&items[i]));
	output_json(array);
}

static void print_table(struct traffic_listing *listing, const struct traffic *items, size_t count)
{
	static const char *const headings[] = {"HOST", "PORT", "VERDICT", "COUNT", "LAST", ""};
	struct table table = {.columns = COUNT_OF(headings)};
	if (count == 0)
		output_remark(
			"none yet; they are counted with --allow-host, --host-port or --secret");
	else
		table_add_headings(&table, headings);
	for (const struct traffic *item = items; item < items + count; item++) {
		table_add(&table, EMPHASIS_STRONG, "%s", item->host);
		table_add(&table, EMPHASIS_NONE, "%d", item->port);
		table_add(&table, item->allowed ? EMPHASIS_GOOD : EMPHASIS_BAD, "%s",
		          verdict_of(item));
		table_add(&table, EMPHASIS_NONE, "%" PRIu64, item->count);
		table_add_time(&table, item->last_ms);
		table_add(&table, EMPHASIS_WARNING, "%s", item->problem);
		if (item->remedy.text[0])
			listing->remedy = item->remedy;
	}
	table_print(&table);
}

static void on_listed(void *context, const struct error *error, const struct traffic *items,
                      size_t count)
{
	struct traffic_listing *listing = context;
	if (!error && !listing->follows && listing->as_json)
		print_json(items, count);
	else if (!error && !listing->follows)
		print_table(listing, items, count);
	outcome_set(&listing->outcome,
	            error && listing->follows && error->kind == ERROR_STOPPED ? NULL : error);
}

static void on_seen(void *context, const struct traffic *traffic, uint64_t added)
{
	struct traffic_listing *listing = context;
	struct error error;
	if (listing->as_json)
		output_json_line(item_of(traffic));
	else
		output_line("%s %s (%" PRIu64 ")%s%s", verdict_of(traffic),
		            host_and_port(traffic->host, traffic->port).text, traffic->count,
		            traffic->problem[0] ? ": " : "", traffic->problem);
	if (!output_flush(&error))
		outcome_set(&listing->outcome, &error);
	else if (ferror(stdout))
		outcome_set(&listing->outcome, NULL);
}

static bool run(struct invocation *invocation, struct error *error)
{
	struct traffic_listing listing = {
		.as_json = arguments_has(invocation->arguments, "json"),
		.follows = arguments_has(invocation->arguments, "follow"),
	};
	struct client *client = invocation->client;
	struct sandbox_ref sandbox;
	struct backend *backend =
		lookup_backend(invocation, invocation->arguments->operands[0], &sandbox, error);
	if (!backend)
		return false;
	backend_list_traffic(backend, invocation->scope, sandbox.name, on_listed, &listing);
	if (!outcome_await(&listing.outcome, invocation, error))
		return false;
	if (listing.remedy.text[0])
		output_remark("to allow the latest: dunemux set %s --allow-host %s",
		              sandbox_ref_operand(client, &sandbox).text, listing.remedy.text);
	if (!listing.follows)
		return true;
	listing.outcome = (struct outcome){0};
	traffic_watch_start(client, invocation->scope, &sandbox, 0, on_seen, &listing);
	return outcome_await(&listing.outcome, invocation, error);
}

static const struct flag flags[] = {
	{"follow", 'f', NULL, "print a line for each change, until Ctrl-C"},
	{"json", 0, NULL, "print JSON; with -f, one object a line"},
	{0},
};

const struct command command_net = {
	.name = "net",
	.operands = "SANDBOX",
	.summary = "List the connections that a sandbox made or was refused",
	.details = "For a local sandbox with --allow-host, --host-port or --secret, since it\n"
		   "last started.\n"
		   "\n"
		   "  dunemux net app\n"
		   "  dunemux set app --allow-host pypi.org\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
