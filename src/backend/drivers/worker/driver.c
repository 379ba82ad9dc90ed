#include "backend/drivers/agent/driver.h"
#include "backend/drivers/worker/driver.h"
#include "backend/drivers/worker/operations.h"
#include "backend/wire/api_error.h"
#include "backend/wire/links.h"
#include "loop/scope.h"
#include "proto/timestamp.h"

void *worker_read_items(struct call *call, const struct reply *reply, const char *key,
                        item_reader *read_item, size_t size, size_t *count)
{
	const json_t *array = key ? json_object_get(reply->json, key) : NULL;
	*count = key ? json_array_size(array) : 1;
	if (call_refuse_long_list(call, *count, LISTED_ITEMS_MAX, key))
		return NULL;
	char *items = scope_alloc(call->scope, (*count + 1) * size);
	bool sensible = !key || json_is_array(array);
	for (size_t i = 0; sensible && i < *count; i++)
		sensible = read_item(call, key ? json_array_get(array, i) : reply->json,
		                     items + i * size);
	if (sensible)
		return items;
	call_fail_bad_reply(call, key ? key : "what was asked for");
	return NULL;
}

struct sandbox_options worker_read_settings(struct call *call, const json_t *object)
{
	struct sandbox_options read = {.network = SANDBOX_NETWORK_NONE};
	sandbox_settings_from_json(object, SETTINGS_OF_WORKER, &read);
	struct sandbox_options kept = sandbox_options_copy(call->scope, &read);
	sandbox_settings_finish(&read);
	return kept;
}

uint64_t worker_read_time(const json_t *object, const char *key)
{
	return timestamp_parse(json_get_string(object, key));
}

const char *worker_read_text(struct call *call, const json_t *object, const char *key)
{
	return call_printable(call, json_get_string(object, key));
}

const struct driver worker_driver = {
	.kind = "dunemux Worker",
	.capabilities = AGENT_CAPABILITIES | CAN_STOP_SANDBOX | CAN_REMOVE_SANDBOX |
                        CAN_KEEP_FILES | CAN_CHOOSE_INTERNET | WAKEFUL_WHILE_BUSY,
	.prepare_link = terminal_link_prepare,
	.sandboxes = &worker_sandbox_operations,
	.jobs = &agent_job_operations,
	.links = &terminal_link_operations,
	.files = &agent_file_operations,
	.inspect = &worker_inspect_operations,
	.snapshots = &worker_snapshot_operations,
	.tokens = &worker_token_operations,
};
