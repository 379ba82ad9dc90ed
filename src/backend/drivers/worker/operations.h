/* What the dunemux Worker adds to the agent: doc/worker-api.md. */
#pragma once

#include "backend/wire/request.h"

/* Starting a container, or saving its disk, can take minutes of silence. */
enum {
	WORKER_TIMEOUT_MS = 10 * 60 * 1000
};

extern const struct sandbox_operations worker_sandbox_operations;
extern const struct snapshot_operations worker_snapshot_operations;
extern const struct token_operations worker_token_operations;
extern const struct inspect_operations worker_inspect_operations;

/* Fills in one result from `object`, which it may borrow from. False if that makes no sense. */
typedef bool item_reader(struct call *call, const json_t *object, void *item);

/*
 * The items of `size` bytes in the reply's array `key`, freed with the call; with no `key`, the
 * reply is the one item. If any makes no sense, it ends the call and returns NULL.
 */
void *worker_read_items(struct call *call, const struct reply *reply, const char *key,
                        item_reader *read_item, size_t size, size_t *count);
/* A time on the wire, in milliseconds since 1970; 0 if it is absent. */
uint64_t worker_read_time(const json_t *object, const char *key);
/* A printable copy that is freed with the call; NULL if it is absent. */
const char *worker_read_text(struct call *call, const json_t *object, const char *key);
/* The sandbox settings among its fields, freed with the call. */
struct sandbox_options worker_read_settings(struct call *call, const json_t *object);
