#include "cli/lookup.h"
#include "cli/table.h"
#include "client/code/notebook.h"
#include "client/manage/manage.h"

struct context_lookup {
	struct outcome outcome;
	struct invocation *invocation;
	struct sandbox_ref sandbox;
	struct target target;
	struct code_context found;
};

static bool list_jobs(struct context_lookup *lookup, unsigned forms, jobs_done *listed,
                      struct error *error)
{
	struct invocation *invocation = lookup->invocation;
	if (!target_parse(invocation->arguments->operands[0], forms, &lookup->target, error) ||
	    !lookup_sandbox_of(invocation, lookup->target, &lookup->sandbox, error))
		return false;
	client_list_jobs(invocation->client, invocation->scope, &lookup->sandbox, listed, lookup);
	return outcome_await(&lookup->outcome, invocation, error);
}

static void print_list(void *context, const struct error *error, const struct job *jobs,
                       size_t count)
{
	static const char *const headings[] = {"NAME", "LANGUAGE", "STARTED"};
	struct context_lookup *lookup = context;
	outcome_set(&lookup->outcome, error);
	if (error)
		return;
	bool as_json = arguments_has(lookup->invocation->arguments, "json");
	struct table table = {.columns = COUNT_OF(headings)};
	json_t *array = as_json ? json_array() : NULL;
	for (size_t i = 0; i < count; i++) {
		struct code_context item;
		if (jobs[i].exited || !context_from_job(&lookup->sandbox, &jobs[i], &item))
			continue;
		if (as_json) {
			json_array_append_new(array, json_pack("{s:o, s:s, s:o}", "name",
			                                       output_json_text(item.name),
			                                       "language", item.language, "started",
			                                       output_json_time(item.started_ms)));
			continue;
		}
		if (table.count == 0)
			table_add_headings(&table, headings);
		table_add(&table, EMPHASIS_STRONG, "%s", item.name);
		table_add(&table, EMPHASIS_NONE, "%s", item.language);
		table_add_time(&table, item.started_ms);
	}
	if (as_json)
		output_json(array);
	else if (table.count == 0)
		output_remark("no contexts; \"dunemux run\" starts one");
	table_print(&table);
}

static bool list(struct invocation *invocation, struct error *error)
{
	struct context_lookup lookup = {.invocation = invocation};
	return list_jobs(&lookup, TARGET_SANDBOX, print_list, error);
}

static void pick(void *context, const struct error *error, const struct job *jobs, size_t count)
{
	struct context_lookup *lookup = context;
	const char *name = lookup->target.name;
	const struct job *job = context_find(&lookup->sandbox, jobs, count, name, &lookup->found);
	struct error missing;
	if (!error && (!job || job->exited)) {
		if (name[0])
			error_set(&missing, ERROR_NOT_FOUND, "no context \"%s\" is running", name);
		else
			error_set(&missing, ERROR_USAGE, "name the context, as SANDBOX/NAME");
		error_advise(
			&missing, "list them with: dunemux context ls %s",
			sandbox_ref_operand(lookup->invocation->client, &lookup->sandbox).text);
		error = &missing;
	}
	outcome_set(&lookup->outcome, error);
}

static bool end(struct invocation *invocation, struct error *error)
{
	struct context_lookup lookup = {.invocation = invocation};
	struct outcome ended = {0};
	if (!list_jobs(&lookup, TARGET_WITH_NAME, pick, error))
		return false;
	client_end_job(invocation->client, invocation->scope, &lookup.found.session, outcome_set,
	               &ended);
	return outcome_await(&ended, invocation, error);
}

static void print_notebook(void *context, const struct error *error, const json_t *notebook)
{
	if (!error)
		output_json(json_incref((json_t *)notebook));
	outcome_set(context, error);
}

static bool export(struct invocation *invocation, struct error *error)
{
	struct context_lookup lookup = {.invocation = invocation};
	struct outcome read = {0};
	if (!list_jobs(&lookup, TARGET_WITH_NAME, pick, error))
		return false;
	client_read_notebook(invocation->client, invocation->scope, &lookup.found, print_notebook,
	                     &read);
	return outcome_await(&read, invocation, error);
}

const struct command command_context_ls = {
	.name = "context ls",
	.operands = "SANDBOX",
	.summary = "List the contexts that run has started",
	.flags = listing_flags,
	.min_operands = 1,
	.max_operands = 1,
	.run = list,
};

const struct command command_context_export = {
	.name = "context export",
	.operands = "SANDBOX/NAME",
	.summary = "Print a context's cells as a Jupyter notebook",
	.details = "  dunemux context export data/python >sales.ipynb\n",
	.min_operands = 1,
	.max_operands = 1,
	.run = export,
};

const struct command command_context_rm = {
	.name = "context rm",
	.operands = "SANDBOX/NAME",
	.summary = "End a context, and lose its variables",
	.min_operands = 1,
	.max_operands = 1,
	.run = end,
};
