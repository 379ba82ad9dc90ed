/* What the dunemux Worker adds to the agent: doc/worker-api.md. */
#pragma once

#include "backend/wire/api_error.h"
#include "backend/wire/request.h"
#include "loop/scope.h"

/* Starting a container, or saving its disk, can take minutes of silence. */
enum {
	WORKER_TIMEOUT_MS = 10 * 60 * 1000
};

extern const struct sandbox_operations worker_sandbox_operations;
extern const struct snapshot_operations worker_snapshot_operations;
extern const struct bucket_operations worker_bucket_operations;
extern const struct token_operations worker_token_operations;
extern const struct exposure_operations worker_exposure_operations;

/*
 * Defines the reply_handler `name` for a list under `key`. `read_item(call, object, &item)` fills
 * in one `struct tag`, or returns false if it makes no sense, and `give(call, items, count)` gets
 * them.
 */
#define DEFINE_LIST_HANDLER(name, key, tag, read_item, give) \
	static void name(struct call *call, const struct reply *reply) \
	{ \
		const json_t *array = api_list_of(call, reply->json, key); \
		if (!array) \
			return; \
		size_t count = json_array_size(array), read = 0; \
		struct tag *items = scope_alloc(call->scope, (count + 1) * sizeof(*items)); \
		while (read < count && read_item(call, json_array_get(array, read), &items[read])) \
			read++; \
		if (read == count) \
			give(call, items, count); \
		else \
			call_fail_bad_reply(call, key); \
	}

/* A time on the wire, in milliseconds since 1970; 0 if it is absent. */
uint64_t worker_read_time(const json_t *object, const char *key);
/* A printable copy that is freed with the call; NULL if it is absent. */
const char *worker_read_text(struct call *call, const json_t *object, const char *key);
/* The sandbox settings among its fields, freed with the call. */
struct sandbox_settings worker_read_settings(struct call *call, const json_t *object);
