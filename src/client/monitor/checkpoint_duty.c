/*
 * A checkpoint of a copy whenever one of its sessions comes to rest. Only the monitor takes these,
 * so each is taken once however many clients are open, and in no process that handles typing.
 */
#include <string.h>

#include "base/list.h"
#include "base/log.h"
#include "client/changes/checkpoints.h"
#include "client/changes/prepare.h"
#include "client/changes/store/store.h"
#include "client/monitor/duty.h"

struct checkpoint_duty {
	struct client *client;
	struct scope *scope;
	struct list savings;
};

/* One for each sandbox that is being looked at. Rests that come meanwhile make one more look. */
struct checkpoint_saving {
	struct list link;
	struct checkpoint_duty *duty;
	struct scope *scope;
	struct fleet_event rest; /* the latest */
	bool is_due;
};

static bool is_needed(const struct config *config, const struct sandbox_ref *sandbox)
{
	struct store store;
	store_init(&store, sandbox, NULL);
	bool is_copy = store_read(&store, &(struct error){0}) &&
	               json_object_size(store.record) > 0 &&
	               !json_get_flag(store.record, "isShared");
	store_finish(&store);
	return is_copy;
}

static void start(void *state, struct client *client, struct scope *scope)
{
	struct checkpoint_duty *duty = state;
	*duty = (struct checkpoint_duty){client, scope};
	list_init(&duty->savings);
}

static void save_if_due(struct checkpoint_saving *saving);

static void on_saved(void *context, const struct error *error, const struct checkpoint *checkpoint)
{
	if (error)
		log_debug("no checkpoint was taken: %s", error->cause);
	save_if_due(context);
}

static void save_if_due(struct checkpoint_saving *saving)
{
	if (!saving->is_due) {
		list_remove(&saving->link);
		scope_destroy(saving->scope);
		return;
	}
	const struct fleet_event *rest = &saving->rest;
	const char *slash = strrchr(rest->target.text, '/');
	/* A session that vanished may have gone with its sandbox, which a look must not wake. */
	bool has_vanished = rest->type == FLEET_EXITED && rest->exit.code < 0;
	struct checkpoint_request request = {
		.sandbox = rest->subject.sandbox,
		.session = slash ? slash + 1 : NULL,
		.session_id = rest->came_to_rest && !has_vanished ? rest->subject.id : NULL,
		.is_automatic = true,
	};
	saving->is_due = false;
	client_save_checkpoint(saving->duty->client, saving->scope, &request, on_saved, saving);
}

static void on_checked(void *context, const struct error *error, const struct copy_request *checked,
                       bool has_store)
{
	struct checkpoint_saving *saving = context;
	saving->is_due = !error && has_store;
	save_if_due(saving);
}

/* Not only `came_to_rest`: a short turn may be over before the session is first seen. */
static bool is_at_rest(const struct fleet_event *event)
{
	return (event->type == FLEET_ATTENTION || event->type == FLEET_EXITED) &&
	       event->subject.kind == JOB_SESSION && event->attention.state != ATTENTION_WORKING;
}

static void on_event(void *state, const struct fleet_event *event)
{
	struct checkpoint_duty *duty = state;
	const struct sandbox_ref *sandbox = &event->subject.sandbox;
	if (!is_at_rest(event))
		return;
	LIST_FOR_EACH (struct checkpoint_saving, saving, &duty->savings, link) {
		if (sandbox_ref_equals(&saving->rest.subject.sandbox, sandbox)) {
			saving->rest = *event;
			saving->is_due = true;
			return;
		}
	}
	struct scope *scope = scope_create(duty->scope);
	struct checkpoint_saving *saving = scope_alloc(scope, sizeof(*saving));
	*saving = (struct checkpoint_saving){.duty = duty, .scope = scope, .rest = *event};
	list_append(&duty->savings, &saving->link);
	client_check_copy(scope, &(struct copy_request){*sandbox}, on_checked, saving);
}

static bool is_busy(const void *state)
{
	const struct checkpoint_duty *duty = state;
	return !list_empty(&duty->savings);
}

const struct monitor_duty checkpoint_duty = {is_needed, sizeof(struct checkpoint_duty), start,
                                             on_event, is_busy};
