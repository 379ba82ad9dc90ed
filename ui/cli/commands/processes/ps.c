#include <stdlib.h>

#include "base/units.h"
#include "cli/lookup.h"
#include "cli/table.h"
#include "client/processes/tree.h"

enum {
	DEEPEST_INDENT = 20,
};

static const char *const headings[] = {"PID", "STATE", "CPU", "MEMORY", "PORTS", "COMMAND", NULL};

static json_t *row_to_json(const struct process_row *row)
{
	const struct process_info *process = row->process;
	const char state[] = {process->state, '\0'};
	json_t *ports = json_array();
	for (size_t i = 0; i < row->port_count; i++)
		json_array_append_new(ports, json_integer(row->ports[i]));
	return json_pack("{si si so so so sf sI so}", "pid", process->pid, "parent",
	                 process->parent, "state", output_json_text(state), "name",
	                 output_json_text(process->name), "command",
	                 output_json_text(process->command), "cpu_percent", row->cpu_percent,
	                 "memory", (json_int_t)process->memory, "ports", ports);
}

static void print_json(struct process_listing listing)
{
	json_t *rows = json_array();
	for (size_t i = 0; i < listing.count; i++)
		json_array_append_new(rows, row_to_json(&listing.rows[i]));
	output_json(rows);
}

static void add_row(struct table *table, const struct process_row *row)
{
	const struct process_info *process = row->process;
	struct buffer ports = {0};
	for (size_t i = 0; i < row->port_count; i++)
		buffer_printf(&ports, "%s%d", i > 0 ? "," : "", row->ports[i]);
	table_add(table, EMPHASIS_STRONG, "%d", process->pid);
	table_add(table, EMPHASIS_FAINT, "%c", process->state);
	table_add(table, EMPHASIS_NONE, "%.0f%%", row->cpu_percent);
	table_add(table, EMPHASIS_NONE, "%s", format_size(process->memory).text);
	table_add(table, EMPHASIS_NONE, "%s", ports.length > 0 ? buffer_text(&ports) : "-");
	table_add(table, EMPHASIS_NONE, "%*s%s",
	          2 * (row->depth < DEEPEST_INDENT ? row->depth : DEEPEST_INDENT), "",
	          process->command[0] ? process->command : process->name);
	buffer_finish(&ports);
}

static void print_table(struct process_listing listing)
{
	struct table table = {.columns = COUNT_OF(headings) - 1};
	table_add_headings(&table, headings);
	for (size_t i = 0; i < listing.count; i++)
		add_row(&table, &listing.rows[i]);
	table_print(&table);
}

static void on_loaded(void *context)
{
	outcome_set(context, NULL);
}

static bool run(struct invocation *invocation, struct error *error)
{
	struct sandbox_ref sandbox;
	if (!lookup_sandbox(invocation, invocation->arguments->operands[0], &sandbox, error))
		return false;
	struct outcome outcome = {0};
	struct process_tree *tree = process_tree_create(invocation->client, invocation->scope,
	                                                &sandbox, on_loaded, &outcome);
	if (!outcome_await(&outcome, invocation, error))
		return false;
	struct process_listing listing = process_tree_read(tree);
	if (listing.error) {
		*error = *listing.error;
		return false;
	}
	(arguments_has(invocation->arguments, "json") ? print_json : print_table)(listing);
	return true;
}

const struct command command_ps = {
	.name = "ps",
	.operands = "SANDBOX",
	.summary = "Show every process of a sandbox, as a tree",
	.details = "With its CPU use so far, its memory, and the TCP ports that it listens on. To\n"
		   "signal or end one, give its pid to `signal --pid` or `kill --pid`.\n"
		   "\n"
		   "  dunemux ps web\n",
	.flags = listing_flags,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
