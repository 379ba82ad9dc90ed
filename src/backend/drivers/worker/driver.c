#include "backend/drivers/agent/driver.h"
#include "backend/drivers/worker/driver.h"
#include "backend/drivers/worker/operations.h"
#include "loop/scope.h"
#include "proto/timestamp.h"

struct sandbox_settings worker_read_settings(struct call *call, const json_t *object)
{
	struct sandbox_settings read = {.network = SANDBOX_NETWORK_NONE};
	sandbox_settings_from_json(object, SETTINGS_OF_WORKER, &read);
	struct sandbox_settings kept = sandbox_settings_copy(call->scope, &read);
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
	.capabilities = AGENT_CAPABILITIES | CAN_KEEP_FILES | WAKEFUL_WHILE_BUSY,
	.prepare_link = terminal_link_prepare,
	.sandboxes = &worker_sandbox_operations,
	AGENT_OPERATIONS,
	.settings = SETTINGS_OF_WORKER,
	.buckets = &worker_bucket_operations,
	.exposures = &worker_exposure_operations,
	.snapshots = &worker_snapshot_operations,
	.tokens = &worker_token_operations,
};
