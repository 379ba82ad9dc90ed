#include "client/rewind/job_past.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "client/core/task.h"
#include "loop/work.h"

enum {
	MEMORY_LIMIT = 1 << 30,
	/* An agent holds 4 MiB, and a byte takes at most six in an asciicast. */
	CAST_LIMIT = 64 << 20,
};

/* A thread has it while it builds the timeline. */
struct past_decoding {
	struct buffer bytes;
	bool is_cast;
	struct recording recording;
	struct error error;
};

struct past_loading {
	struct task task;
	struct job_ref job;
	struct buffer bytes;
	bool is_cast;
	struct recording *past;
	backend_done *done;
};

static void decode(void *data, const struct work *work)
{
	struct past_decoding *decoding = data;
	struct recording *recording = &decoding->recording;
	struct span bytes = buffer_span(&decoding->bytes);
	uint64_t now_ms = clock_wall_ms();
	recording_init(recording, MEMORY_LIMIT);
	if (!decoding->is_cast)
		recording_read_record(recording, bytes, work, &decoding->error);
	else if (cast_read(&recording->reader, bytes, &decoding->error) &&
	         cast_read_end(&recording->reader, &decoding->error))
		recording->started_ms = now_ms - MIN(recording->duration_ms, now_ms);
}

static void on_decoded(void *context, void *data)
{
	struct past_loading *loading = context;
	struct past_decoding *decoding = data;
	if (decoding->error.kind != ERROR_NONE) {
		task_end(&loading->task, &decoding->error);
		return;
	}
	*loading->past = (struct recording){.timeline = timeline_hold(decoding->recording.timeline),
	                                    .started_ms = decoding->recording.started_ms,
	                                    .is_past = true};
	scope_detach(loading->task.scope);
	loading->done(loading->task.context, NULL);
	scope_destroy(loading->task.scope);
}

static void decoding_free(void *data)
{
	struct past_decoding *decoding = data;
	recording_finish(&decoding->recording);
	buffer_finish(&decoding->bytes);
	free(decoding);
}

static void on_bytes(void *context, struct span bytes)
{
	struct past_loading *loading = context;
	buffer_append_span(&loading->bytes, bytes);
	if (loading->is_cast && loading->bytes.length > CAST_LIMIT) {
		struct error error;
		error_set(&error, ERROR_LIMIT, "the server sent more of its past than it can hold");
		task_end(&loading->task, &error);
	}
}

static void on_read(void *context, const struct error *error)
{
	static const struct work_type type = {decode, on_decoded, decoding_free};
	struct past_loading *loading = context;
	struct task *task = &loading->task;
	struct job_address address = job_ref_address(&loading->job);
	if (error && error->kind == ERROR_NOT_FOUND && !loading->is_cast) {
		loading->is_cast = true;
		backend_read_past(task->backend, task->scope, &address, 0, on_bytes, on_read,
		                  loading);
	} else if (error) {
		task_end(task, error);
	} else {
		struct past_decoding *decoding = xmalloc(sizeof(*decoding));
		*decoding = (struct past_decoding){loading->bytes, loading->is_cast};
		loading->bytes = (struct buffer){0};
		work_start(task->scope, &type, decoding, loading);
	}
}

static void report_failure(struct task *task, const struct error *error)
{
	struct error explained = *error;
	if (error->kind == ERROR_UNSUPPORTED && !backend_can(task->backend, CAN_REPLAY_PAST)) {
		error_set(&explained, ERROR_UNSUPPORTED, "endpoint \"%s\" keeps no records",
		          task->sandbox.endpoint);
		error_advise(&explained, "record from now on with: dunemux record TARGET FILE");
	}
	((struct past_loading *)task)->done(task->context, &explained);
}

static void release(void *context)
{
	buffer_finish(&((struct past_loading *)context)->bytes);
}

void job_past_load(struct client *client, struct scope *scope, const struct job_ref *job,
                   struct recording *past, backend_done *done, void *context)
{
	struct past_loading *loading =
		task_create(client, scope, sizeof(*loading), report_failure, context);
	struct task *task = &loading->task;
	loading->job = *job;
	loading->past = past;
	loading->done = done;
	scope_on_destroy(task->scope, release, loading);
	struct job_address address = job_ref_address(&loading->job);
	if (task_aim(task, job->sandbox.endpoint, job->sandbox.name))
		backend_read_record(task->backend, task->scope, &address, false, on_bytes, on_read,
		                    loading);
}
