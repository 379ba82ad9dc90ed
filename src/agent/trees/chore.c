#include "agent/trees/chore.h"

#include <errno.h>
#include <stdlib.h>

#include "base/clock.h"

enum {
	SLICE_MS = 2
};

static void run_slice(void *context)
{
	struct chore *chore = context;
	uint64_t end_ms = clock_monotonic_ms() + SLICE_MS;
	while (chore->type->step(chore)) {
		if (clock_monotonic_ms() >= end_ms) {
			chore_resume(chore);
			return;
		}
	}
}

void chore_resume(struct chore *chore)
{
	server_timer_start(chore->timer, 0);
}

static void on_body(void *context, struct span bytes)
{
	struct chore *chore = context;
	buffer_append_span(&chore->bytes, bytes);
}

static void on_ready(void *context)
{
	chore_resume(context);
}

static void release(void *context)
{
	struct chore *chore = context;
	if (chore->type->release)
		chore->type->release(chore);
	server_timer_destroy(chore->timer);
	root_close(chore->root);
	strv_finish(&chore->names);
	buffer_finish(&chore->bytes);
	free(chore->path);
	free(chore);
}

struct chore *chore_start(const struct call *call, const struct chore_type *type)
{
	static const struct exchange_callbacks collecting = {on_body, on_ready, NULL, release};
	static const struct exchange_callbacks working = {NULL, NULL, on_ready, release};
	if (type->body_limit > 0 && exchange_body_length(call->exchange) > type->body_limit) {
		reply_error(call->exchange, 413, "payload_too_large",
		            "The body may have at most %zu bytes", type->body_limit);
		return NULL;
	}
	struct chore *chore = xcalloc(1, sizeof(*chore));
	chore->type = type;
	chore->exchange = call->exchange;
	chore->timer = server_timer_create(call->agent->server, run_slice, chore);
	chore->path = xstrdup(call->path);
	exchange_hold(call->exchange, type->body_limit > 0 ? &collecting : &working, chore);
	if (type->body_limit == 0)
		chore_resume(chore);
	return chore;
}

static bool read_names(const json_t *array, struct strv *names)
{
	for (size_t i = 0; i < json_array_size(array); i++) {
		char *name = json_path_value(json_array_get(array, i));
		bool valid = name && name_is_contained(name);
		if (valid)
			strv_push(names, name);
		free(name);
		if (!valid)
			return false;
	}
	return json_is_array(array);
}

struct chore *chore_start_on_names(const struct call *call, const struct chore_type *type)
{
	struct chore *chore = chore_start(call, type);
	struct error error;
	if (!read_names(json_object_get(call->body, "names"), &chore->names))
		reply_invalid(call->exchange,
		              "names must be percent-encoded paths below the folder");
	else if (!(chore->root = root_open(call->path, false, &error)))
		chore_fail(chore, &error, 0);
	else
		return chore;
	server_timer_stop(chore->timer);
	return NULL;
}

bool chore_fail(struct chore *chore, const struct error *error, int number)
{
	static const struct {
		enum error_kind kind;
		int status;
		const char *code;
	} statuses[] = {
		{ERROR_PROTOCOL, 400, "invalid_request"},  {ERROR_DENIED, 403, "forbidden"},
		{ERROR_NOT_FOUND, 404, "not_found"},       {ERROR_CONFLICT, 409, "conflict"},
		{ERROR_CORRUPT, 422, "checksum_mismatch"},
	};
	if (number == ENOSPC || number == EDQUOT)
		return reply_error(chore->exchange, 507, "disk_full", "%s", error->cause);
	for (size_t i = 0; i < COUNT_OF(statuses); i++) {
		if (statuses[i].kind == error->kind)
			return reply_error(chore->exchange, statuses[i].status, statuses[i].code,
			                   "%s", error->cause);
	}
	return reply_error(chore->exchange, 500, "system_error", "%s", error->cause);
}

bool chore_reply_bytes(struct chore *chore, const char *type)
{
	exchange_reply(chore->exchange, 200, type, buffer_span(&chore->bytes));
	return false;
}
