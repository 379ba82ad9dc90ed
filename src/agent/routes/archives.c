/* The stock routes that move all of /workspace as a tar. Like a bridge, they run the sandbox's. */
#include <stdlib.h>
#include <string.h>

#include "agent/routes/routes.h"
#include "feed/subscriber.h"

enum {
	/* It waits in memory until all has come, since tar would leave a cut-off file in place. */
	HYDRATE_LIMIT = 32 * 1024 * 1024,
	STDERR_LIMIT = 400,
};

struct archiving {
	struct exchange *exchange;
	struct subscriber *subscriber; /* NULL once tar has ended */
	bool packs;
	bool has_begun;
	bool pumping;
	struct buffer body;
	struct buffer stderr_text;
};

static const char *failure_code(bool packs)
{
	return packs ? "workspace_archive_read_error" : "workspace_archive_write_error";
}

static void take_output(struct archiving *archiving, const struct feed_item *item)
{
	if (item->from_stderr) {
		buffer_append_span(
			&archiving->stderr_text,
			span_first(item->bytes, STDERR_LIMIT - archiving->stderr_text.length));
		return;
	}
	if (!archiving->packs)
		return;
	if (!archiving->has_begun)
		exchange_begin(archiving->exchange, 200, "application/octet-stream",
		               EXCHANGE_UNKNOWN_LENGTH);
	archiving->has_begun = true;
	exchange_write(archiving->exchange, item->bytes);
}

static void conclude(struct archiving *archiving, int code)
{
	subscriber_detach(archiving->subscriber);
	archiving->subscriber = NULL;
	if (archiving->has_begun)
		(code == 0 ? exchange_end : exchange_abort)(archiving->exchange);
	else if (code == 0)
		reply_json(archiving->exchange, json_pack("{sb}", "ok", true));
	else
		reply_error(archiving->exchange, 502, failure_code(archiving->packs),
		            "tar failed: %s", buffer_text(&archiving->stderr_text));
}

static void pump(void *context)
{
	struct archiving *archiving = context;
	if (archiving->pumping)
		return;
	archiving->pumping = true;
	struct feed_item item;
	while (archiving->subscriber && !exchange_congested(archiving->exchange) &&
	       subscriber_next(archiving->subscriber, &item)) {
		subscriber_acknowledge(archiving->subscriber, item.position, 0);
		if (item.kind == FEED_OUTPUT)
			take_output(archiving, &item);
		else if (item.kind == FEED_EXIT)
			conclude(archiving, item.exit.code);
	}
	archiving->pumping = false;
}

static void on_body(void *context, struct span bytes)
{
	struct archiving *archiving = context;
	if (!archiving->packs)
		buffer_append_span(&archiving->body, bytes);
}

static void on_body_ended(void *context)
{
	struct archiving *archiving = context;
	if (!archiving->subscriber)
		return;
	subscriber_type(archiving->subscriber, buffer_span(&archiving->body));
	buffer_finish(&archiving->body);
	subscriber_end_input(archiving->subscriber);
}

static void archiving_free(void *context)
{
	struct archiving *archiving = context;
	if (archiving->subscriber) {
		subscriber_terminate(archiving->subscriber);
		subscriber_detach(archiving->subscriber);
	}
	buffer_finish(&archiving->body);
	buffer_finish(&archiving->stderr_text);
	free(archiving);
}

static void run_tar(const struct route_call *call, const char *const *argv, bool packs)
{
	static const struct exchange_callbacks exchange_callbacks = {on_body, on_body_ended, pump,
	                                                             archiving_free};
	static const struct subscriber_callbacks subscriber_callbacks = {.wake = pump};
	static const struct subscription subscription = {.acknowledges = true};
	static const char *const environment[] = {NULL};

	const struct hosted_job_options options = {
		.spawn = {argv, environment, call->agent->workspace, .wants_stdin = !packs}};
	struct error error;
	struct hosted_job *hosted = job_table_start(&call->agent->jobs, &options, NULL, &error);
	if (!hosted) {
		reply_error(call->exchange, 502, failure_code(packs), "%s", error.cause);
		return;
	}
	hosted->unlisted = true;
	struct archiving *archiving = xmalloc(sizeof(*archiving));
	*archiving = (struct archiving){.exchange = call->exchange, .packs = packs};
	archiving->subscriber =
		subscriber_attach(hosted->feed, &subscription, &subscriber_callbacks, archiving);
	exchange_hold(call->exchange, &exchange_callbacks, archiving);
}

void route_persist(struct route_call *call)
{
	struct strv argv = {0};
	strv_extend(&argv, (const char *const[]){"tar", "-cf", "-", NULL});
	const char *excludes = exchange_query(call->exchange, "excludes");
	for (; excludes && *excludes; excludes += strspn(excludes, ",")) {
		int length = (int)strcspn(excludes, ",");
		if (length > 0)
			strv_pushf(&argv, "--exclude=./%.*s", length, excludes);
		excludes += length;
	}
	strv_push(&argv, ".");
	run_tar(call, strv_items(&argv), true);
	strv_finish(&argv);
}

void route_hydrate(struct route_call *call)
{
	uint64_t length = exchange_body_length(call->exchange);
	if (length == 0)
		reply_invalid(call->exchange, "The body must be a tar");
	else if (length > HYDRATE_LIMIT)
		reply_error(call->exchange, 413, "payload_too_large",
		            "A tar may have at most %d bytes", HYDRATE_LIMIT);
	else
		run_tar(call, (const char *const[]){"tar", "-xf", "-", NULL}, false);
}
