#include <string.h>

#include "client/script/observer.h"
#include "client/script/script.h"
#include "term/input.h"

struct sending {
	struct observer observer;
	struct typing typing;
	bool sent;
	backend_done *done;
};

static void report_failure(struct task *task, const struct error *error)
{
	((struct sending *)task)->done(task->context, error);
}

static void on_delivered(struct observer *observer)
{
	struct task *task = &observer->task;
	scope_detach(task->scope);
	((struct sending *)observer)->done(task->context, NULL);
	scope_destroy(task->scope);
}

static void type(struct sending *sending)
{
	struct observer *observer = &sending->observer;
	struct buffer bytes = {0};
	if (sending->typing.text)
		buffer_append_text(&bytes, sending->typing.text);
	for (size_t i = 0; i < sending->typing.key_count; i++)
		input_encode_key(terminal_modes(observer->terminal), sending->typing.keys[i],
		                 &bytes);
	sending->sent = true;
	if (stream_send(observer->stream, buffer_span(&bytes)))
		stream_await_delivery(observer->stream);
	buffer_finish(&bytes);
}

static void on_status(struct observer *observer, const struct stream_status *status)
{
	struct sending *sending = (struct sending *)observer;
	struct error error;
	if (status->read_only) {
		error_set(&error, ERROR_DENIED, "this key may only watch, so nothing was typed");
		error_advise(&error, "use a token that was made with --write");
		task_fail(&observer->task, &error);
	} else if (!stream_state_is_final(status->state)) {
		/* Only the replay tells how the program wants its keys. */
		bool ready = status->caught_up || sending->typing.key_count == 0;
		if (!sending->sent && status->state == STREAM_LIVE && ready)
			type(sending);
	} else if (sending->sent) {
		/* What was typed may be the very thing that ended it. */
		on_delivered(observer);
	} else {
		error_set(&error, ERROR_NOT_FOUND, "the session has ended, and nothing was typed");
		task_fail(&observer->task, &error);
	}
}

void script_send(struct client *client, struct scope *scope, const struct job_ref *session,
                 const struct typing *typing, backend_done *done, void *context)
{
	static const struct observer_type observer_type = {
		.needs_session = true,
		.keeps_up = true,
		.status = on_status,
		.delivered = on_delivered,
	};
	struct sending *sending =
		task_create(client, scope, sizeof(*sending), report_failure, context);
	struct scope *own = sending->observer.task.scope;
	sending->done = done;
	sending->typing.text = scope_strdup(own, typing->text);
	if (typing->key_count > 0) {
		size_t size = typing->key_count * sizeof(*typing->keys);
		sending->typing.keys = memcpy(scope_alloc(own, size), typing->keys, size);
		sending->typing.key_count = typing->key_count;
	}
	observer_start(&sending->observer, &observer_type, session);
}
