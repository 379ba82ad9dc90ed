#include "backend/inspect.h"
#include "cli/commands/sharing/port.h"
#include "cli/lookup.h"
#include "cli/table.h"

static const char *const headings[] = {"PORT", "ACCESS", "URL", NULL};

struct exposing {
	struct outcome outcome;
	bool json;
	bool lists;
};

static json_t *exposure_to_json(const struct exposure *exposure)
{
	return json_pack("{si so so sb}", "port", exposure->port, "url",
	                 output_json_text(exposure->url), "name", output_json_text(exposure->name),
	                 "public", exposure->is_public);
}

static void print_json(const struct exposure *exposures, size_t count)
{
	json_t *items = json_array();
	for (size_t i = 0; i < count; i++)
		json_array_append_new(items, exposure_to_json(&exposures[i]));
	output_json(items);
}

static void print_table(const struct exposure *exposures, size_t count)
{
	if (count == 0) {
		output_remark("no port has been exposed from here");
		return;
	}
	struct table table = {.columns = COUNT_OF(headings) - 1};
	table_add_headings(&table, headings);
	for (size_t i = 0; i < count; i++) {
		bool is_public = exposures[i].is_public;
		table_add(&table, EMPHASIS_STRONG, "%d", exposures[i].port);
		table_add(&table, is_public ? EMPHASIS_WARNING : EMPHASIS_NONE, "%s",
		          is_public ? "public" : "private");
		table_add(&table, EMPHASIS_NONE, "%s", exposures[i].url);
	}
	table_print(&table);
}

static void on_exposures(void *context, const struct error *error, const struct exposure *exposures,
                         size_t count)
{
	struct exposing *exposing = context;
	outcome_set(&exposing->outcome, error);
	if (error)
		return;
	if (exposing->lists)
		(exposing->json ? print_json : print_table)(exposures, count);
	else if (exposing->json)
		output_json(exposure_to_json(exposures));
	else
		output_line("%s", exposures->url);
}

static bool read_wanted(const struct arguments *arguments, struct exposure *wanted,
                        struct error *error)
{
	wanted->is_public = arguments_has(arguments, "public");
	wanted->name = arguments_value(arguments, "name");
	if (arguments->operands[1])
		return port_parse(span_of(arguments->operands[1]), &wanted->port, error);
	return !(wanted->is_public || wanted->name) ||
	       error_set(error, ERROR_USAGE, "--public and --name need a PORT");
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct exposure wanted = {0};
	struct sandbox_ref sandbox;
	if (!read_wanted(arguments, &wanted, error))
		return false;
	struct backend *backend =
		lookup_backend(invocation, arguments->operands[0], &sandbox, error);
	if (!backend)
		return false;
	struct exposing exposing = {.json = arguments_has(arguments, "json"),
	                            .lists = !wanted.port};
	if (exposing.lists)
		backend_list_exposures(backend, invocation->scope, sandbox.name, on_exposures,
		                       &exposing);
	else
		backend_expose_port(backend, invocation->scope, sandbox.name, &wanted, on_exposures,
		                    &exposing);
	return outcome_await(&exposing.outcome, invocation, error);
}

static const struct flag flags[] = {
	{"public", 0, NULL, "let anybody who has the URL open it"},
	{"name", 0, "NAME", "ask for this name in the URL"},
	{"json", 0, NULL, "print JSON"},
	{0},
};

const struct command command_expose = {
	.name = "expose",
	.operands = "SANDBOX [PORT]",
	.summary = "Give a sandbox's port a URL, or list those that have one",
	.details = "On a bridge this makes a tunnel, which is always public. The list there holds\n"
		   "the ones that were made from this machine.\n"
		   "\n"
		   "  dunemux expose web 8080 --public\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 2,
	.run = run,
};
