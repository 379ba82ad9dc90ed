#include "cli/commands/sessions/sandbox_listing.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/list.h"
#include "base/units.h"
#include "cli/lookup.h"
#include "cli/table.h"
#include "client/attention/attention.h"
#include "client/changes/folders.h"
#include "client/endpoints/endpoints.h"
#include "client/manage/lifetime.h"
#include "client/manage/manage.h"

struct sandbox_row {
	struct list link;
	struct sandbox_ref ref;
	struct sandbox sandbox;
	struct outcome assessed;
	const char *reason;         /* why it is awake, or NULL */
	struct attention attention; /* the most urgent of its jobs' */
	const struct invocation *invocation;
};

/* All of it is in the invocation's scope. */
struct sandbox_table {
	struct invocation *invocation;
	struct endpoint_rows *sources;
	size_t source_count;
	struct list rows; /* of the sources that have been awaited, in their order */
	bool as_json;
};

/* One endpoint's part. */
struct endpoint_rows {
	const struct sandbox_table *listing;
	const struct backend *backend;
	struct outcome outcome;
	struct list rows;
};

static void on_jobs(void *context, const struct error *error, const struct job *jobs, size_t count)
{
	struct sandbox_row *row = context;
	struct lifetime lifetime =
		lifetime_of(row->invocation->client, &row->ref, &row->sandbox, jobs, count);
	if (!error && lifetime.reason[0])
		row->reason = scope_strdup(row->invocation->scope, lifetime.reason);
	for (size_t i = 0; i < count; i++) {
		struct attention attention = attention_of_job(row->invocation->client, &jobs[i], 0);
		if (attention_urgency(&attention) > attention_urgency(&row->attention))
			row->attention = attention;
	}
	outcome_set(&row->assessed, NULL);
}

static void add_row(struct endpoint_rows *source, const struct sandbox *sandbox)
{
	const struct sandbox_table *listing = source->listing;
	struct client *client = listing->invocation->client;
	struct scope *scope = listing->invocation->scope;
	struct sandbox_row *row = scope_alloc(scope, sizeof(*row));
	row->ref = sandbox_ref_make(backend_name(source->backend), sandbox->name);
	row->sandbox = sandbox_copy(scope, sandbox);
	row->invocation = listing->invocation;
	list_append(&source->rows, &row->link);
	if (sandbox->state == SANDBOX_RUNNING &&
	    (listing->as_json ? backend_can(source->backend, CAN_PUSH_CHANGES)
	                      : backend_can(source->backend, WAKEFUL_FOR_JOBS)))
		client_list_jobs(client, scope, &row->ref, on_jobs, row);
	else
		on_jobs(row, NULL, NULL, 0);
}

static void add_rows(void *context, const struct error *error, const struct sandbox *sandboxes,
                     size_t count)
{
	struct endpoint_rows *source = context;
	for (size_t i = 0; i < count; i++)
		add_row(source, &sandboxes[i]);
	outcome_set(&source->outcome, error);
}

static void on_matches(void *context, const struct error *error, const struct sandbox_ref *refs,
                       const struct sandbox *sandboxes, size_t count)
{
	struct endpoint_rows *source = context;
	if (error)
		outcome_set(&source->outcome, error);
	else
		folders_fill_in(source->backend, source->listing->invocation->scope, sandboxes,
		                count, add_rows, source);
}

static void ask(struct sandbox_table *listing, const struct backend *backend,
                const struct target *pattern)
{
	struct invocation *invocation = listing->invocation;
	struct endpoint_rows *source = &listing->sources[listing->source_count++];
	*source = (struct endpoint_rows){listing, backend};
	list_init(&source->rows);
	if (pattern)
		client_resolve_pattern(invocation->client, invocation->scope, pattern, on_matches,
		                       source);
	else
		client_list_sandboxes(invocation->client, invocation->scope, backend_name(backend),
		                      add_rows, source);
}

static bool collect(struct sandbox_table *listing, struct endpoint_rows *source,
                    struct error *error)
{
	if (!outcome_await(&source->outcome, listing->invocation, error))
		return false;
	for (struct list *link; (link = list_pop(&source->rows));)
		list_append(&listing->rows, link);
	return true;
}

static bool gather_one(struct sandbox_table *listing, const struct target *pattern,
                       struct error *error)
{
	const struct backend *backend = client_endpoint(listing->invocation->client,
	                                                pattern ? pattern->endpoint : NULL, error);
	if (!backend)
		return false;
	ask(listing, backend, pattern);
	return collect(listing, listing->sources, error);
}

/* All at once, so that the wait is that of the slowest. One that fails does not hide the others. */
static bool gather_everywhere(struct sandbox_table *listing, struct error *error)
{
	struct invocation *invocation = listing->invocation;
	for (size_t i = 0; i < client_endpoint_count(invocation->client); i++)
		ask(listing, client_endpoint_at(invocation->client, i), NULL);
	for (size_t i = 0; i < listing->source_count; i++) {
		if (collect(listing, &listing->sources[i], error))
			continue;
		if (invocation->interruption)
			return false;
		error_wrap(error, "%s is left out", backend_name(listing->sources[i].backend));
		output_error(error);
		invocation->status = STATUS_FAILURE;
	}
	return true;
}

static json_t *row_as_json(const struct sandbox_row *row)
{
	const struct sandbox *sandbox = &row->sandbox;
	const struct sandbox_settings *settings = &sandbox->settings;
	json_t *object = json_pack("{s:o, s:o, s:s}", "name", output_json_text(sandbox->name),
	                           "endpoint", output_json_text(row->ref.endpoint), "state",
	                           sandbox_state_name(sandbox->state));
	json_object_set_new(object, "folder", output_json_text(sandbox_folder(settings)));
	json_object_set_new(object, "attention",
	                    output_json_text(attention_state_name(row->attention.state)));
	json_object_set_new(object, "attention_reason",
	                    output_json_text(row->attention.stuck ? ATTENTION_STUCK_TEXT
	                                                          : row->attention.reason));
	json_object_set_new(object, "stuck", json_boolean(row->attention.stuck));
	if (settings->image)
		json_object_update_new(object,
		                       json_pack("{s:o, s:o, s:o, s:o}", "image",
		                                 output_json_text(settings->image), "instance",
		                                 output_json_text(settings->instance), "started",
		                                 output_json_time(sandbox->started_ms), "notice",
		                                 output_json_text(sandbox->notice)));
	return object;
}

static void print_as_json(struct sandbox_table *listing)
{
	json_t *array = json_array();
	LIST_FOR_EACH (struct sandbox_row, row, &listing->rows, link)
		json_array_append_new(array, row_as_json(row));
	output_json(array);
}

static char *describe(const struct sandbox_row *row)
{
	const struct sandbox *sandbox = &row->sandbox;
	const struct sandbox_settings *settings = &sandbox->settings;
	struct strv notes = {0};
	if (settings->image)
		strv_pushf(&notes, "%s on %s", settings->image,
		           settings->instance ? settings->instance : "the default size");
	uint64_t now_ms = clock_wall_ms();
	if (sandbox->started_ms > 0 && sandbox->started_ms <= now_ms)
		strv_pushf(&notes, "up %s", format_duration(now_ms - sandbox->started_ms).text);
	const char *texts[] = {sandbox_folder(settings), sandbox->progress,
	                       sandbox_label(&sandbox->settings), row->reason, sandbox->notice};
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (texts[i])
			strv_push(&notes, texts[i]);
	char *description = strv_join(&notes, "; ");
	strv_finish(&notes);
	return description;
}

static void print_as_table(struct sandbox_table *listing)
{
	static const char *const headings[] = {"SANDBOX", "ENDPOINT", "STATE", "NOTES"};
	struct table table = {.columns = COUNT_OF(headings)};
	if (!list_empty(&listing->rows))
		table_add_headings(&table, headings);
	LIST_FOR_EACH (struct sandbox_row, row, &listing->rows, link) {
		const struct sandbox *sandbox = &row->sandbox;
		char *description = describe(row);
		table_add(&table, EMPHASIS_STRONG, "%s", sandbox->name);
		table_add(&table, EMPHASIS_NONE, "%s", row->ref.endpoint);
		table_add(&table,
		          sandbox->state == SANDBOX_RUNNING ? EMPHASIS_GOOD : EMPHASIS_FAINT, "%s",
		          sandbox_state_name(sandbox->state));
		table_add(&table, sandbox->notice ? EMPHASIS_WARNING : EMPHASIS_FAINT, "%s",
		          description);
		free(description);
	}
	table_print(&table);
}

static void point_onward(const struct sandbox_table *listing)
{
	const struct invocation *invocation = listing->invocation;
	const char *endpoint = backend_name(listing->sources->backend);
	bool has_more = client_endpoint_count(invocation->client) > 1 &&
	                !arguments_has(invocation->arguments, "all") &&
	                !endpoints_chosen_explicitly(invocation->endpoints);
	if (has_more && list_empty(&listing->rows))
		output_message("%s has no sandboxes; for every endpoint: dunemux ls --all",
		               endpoint);
	else if (has_more)
		output_remark("those are %s's; for every endpoint: dunemux ls --all", endpoint);
	else if (list_empty(&listing->rows))
		output_remark("no sandboxes yet; \"new NAME\" starts one");
}

bool sandbox_listing_print(struct invocation *invocation, const struct target *pattern,
                           struct error *error)
{
	struct sandbox_table listing = {
		.invocation = invocation,
		.sources =
			scope_alloc(invocation->scope, client_endpoint_count(invocation->client) *
	                                                       sizeof(struct endpoint_rows)),
		.as_json = arguments_has(invocation->arguments, "json"),
	};
	list_init(&listing.rows);
	bool gathered = arguments_has(invocation->arguments, "all")
	                        ? gather_everywhere(&listing, error)
	                        : gather_one(&listing, pattern, error);
	if (!gathered)
		return false;
	LIST_FOR_EACH (struct sandbox_row, row, &listing.rows, link)
		if (!row->assessed.ended && !outcome_await(&row->assessed, invocation, error))
			return false;
	(listing.as_json ? print_as_json : print_as_table)(&listing);
	if (!listing.as_json && !pattern)
		point_onward(&listing);
	return true;
}
