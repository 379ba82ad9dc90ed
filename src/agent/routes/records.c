/* A job's record as it is on disk, for the client to read (record/reader.h). */
#include <stdio.h>
#include <stdlib.h>

#include "agent/routes/routes.h"
#include "record/folder.h"
#include "server/work.h"

enum {
	/* Each holds a segment in memory. */
	RECORD_REPLIES_LIMIT = 16,
};

struct record_reply {
	struct agent *agent;
	struct exchange *exchange;
	struct disk_waiter waiter;
	struct server_work *work;
	bool has_begun;

	/* The thread's. */
	char *folder;
	char id[JOB_ID_MAX_LENGTH + 1];
	bool newest_only;
	struct record_files files;
	struct buffer part;
};

static void reply_no_record(struct exchange *exchange)
{
	reply_error(exchange, 404, "not_found", "There is no record of it");
}

static void read_part(void *state)
{
	struct record_reply *reply = state;
	buffer_truncate(&reply->part, 0);
	if (reply->has_begun)
		record_files_next(&reply->files, &reply->part);
	else
		record_files_open(&reply->files, reply->folder, reply->id, reply->newest_only,
		                  &reply->part, &(struct error){0});
}

static void send_part(void *state)
{
	struct record_reply *reply = state;
	if (reply->part.length == 0) {
		(reply->has_begun ? exchange_end : reply_no_record)(reply->exchange);
		return;
	}
	if (!reply->has_begun)
		exchange_begin(reply->exchange, 200, "application/octet-stream",
		               EXCHANGE_UNKNOWN_LENGTH);
	reply->has_begun = true;
	exchange_write(reply->exchange, buffer_span(&reply->part));
}

static void read_on(void *context)
{
	struct record_reply *reply = context;
	if (!server_work_busy(reply->work))
		server_work_start(reply->work, read_part, send_part);
}

static void on_flushed(struct disk_waiter *waiter)
{
	read_on(CONTAINER_OF(waiter, struct record_reply, waiter));
}

static void release(void *state)
{
	struct record_reply *reply = state;
	record_files_finish(&reply->files);
	buffer_finish(&reply->part);
	free(reply->folder);
	free(reply);
}

static void on_released(void *context)
{
	struct record_reply *reply = context;
	reply->agent->record_replies--;
	list_remove(&reply->waiter.link);
	server_work_destroy(reply->work);
}

void route_record(struct route_call *call)
{
	static const struct exchange_callbacks callbacks = {.drained = read_on,
	                                                    .released = on_released};
	struct record_keeper *keeper = call->agent->jobs.host.records;
	if (!keeper) {
		reply_no_record(call->exchange);
		return;
	}
	if (call->agent->record_replies == RECORD_REPLIES_LIMIT) {
		reply_error(call->exchange, 503, "busy", "Too many records are being read at once");
		return;
	}
	call->agent->record_replies++;
	struct record_reply *reply = xmalloc(sizeof(*reply));
	*reply = (struct record_reply){
		.agent = call->agent,
		.exchange = call->exchange,
		.waiter.done = on_flushed,
		.work = server_work_create(call->agent->server, NULL, release, reply),
		.folder = xstrdup(record_keeper_folder(keeper)),
		.newest_only = call_query_flag(call, "newest", false),
	};
	snprintf(reply->id, sizeof(reply->id), "%s", call->hosted->job.id);
	exchange_hold(call->exchange, &callbacks, reply);
	if (!record_keeper_flush(keeper, &reply->waiter))
		read_on(reply);
}

struct flush_reply {
	struct exchange *exchange;
	struct disk_waiter waiter;
};

static void confirm_flush(struct disk_waiter *waiter)
{
	reply_done(CONTAINER_OF(waiter, struct flush_reply, waiter)->exchange);
}

static void flush_reply_free(void *context)
{
	struct flush_reply *reply = context;
	list_remove(&reply->waiter.link);
	free(reply);
}

void route_flush_records(struct route_call *call)
{
	static const struct exchange_callbacks callbacks = {.released = flush_reply_free};
	struct record_keeper *keeper = call->agent->jobs.host.records;
	struct flush_reply *reply = xmalloc(sizeof(*reply));
	*reply = (struct flush_reply){call->exchange, .waiter.done = confirm_flush};
	exchange_hold(call->exchange, &callbacks, reply);
	if (!keeper || !record_keeper_flush(keeper, &reply->waiter))
		reply_done(call->exchange);
}
