#include "client/rewind/journal.h"

#include <sodium.h>

#include "base/clock.h"
#include "base/host.h"
#include "base/log.h"
#include "client/core/client.h"
#include "client/rewind/job_past.h"
#include "loop/loop.h"

enum {
	/* While output flows: too seldom to slow a flood. Once it pauses, the rest goes at once. */
	COMPRESS_EVERY_MS = 50,
	/* With more than this in that time, what we compressed would be pushed out at once. */
	FLOOD_SIZE = 1 << 20,
	WORTH_RETURNING = 1 << 20,
	/* After the first screen, and not for every tile of a wall at once. */
	REACH_AFTER_MS = 1000,
	REACH_SPREAD_MS = 3000,
};

struct journal {
	struct client *client;
	struct scope *scope;
	struct job_ref job;
	const struct terminal *terminal;
	struct timeline *timeline;
	struct loop_timer *compress_timer;
	size_t arrived; /* since that timer last ran out */
	int64_t freed;  /* by compression, since memory was last returned */

	enum journal_reach reach;
	struct loop_timer *reach_timer; /* NULL until it is first wanted */
	struct scope *fetching;
	struct recording past;
	int64_t past_heard_ms; /* when its header came; 0 until then */

	struct recorder *recorder;
	bool keystrokes;
	backend_done *failed;
	void *context;
};

static int64_t now(const struct journal *journal)
{
	return (int64_t)loop_now(client_loop(journal->client));
}

static size_t configured_limit(const struct client *client)
{
	return (size_t)client_config(client)->rewind << 20;
}

static void compress_soon(struct journal *journal)
{
	if (timeline_can_compress(journal->timeline) &&
	    !loop_timer_running(journal->compress_timer))
		loop_timer_start(journal->compress_timer, COMPRESS_EVERY_MS);
}

static void on_compress(void *context)
{
	struct journal *journal = context;
	struct timeline *timeline = journal->timeline;
	bool paused = now(journal) - timeline_end_ms(timeline) >= COMPRESS_EVERY_MS;
	size_t size_before = timeline_size(timeline);
	if (journal->arrived < FLOOD_SIZE)
		timeline_compress_some(timeline);
	journal->arrived = 0;
	journal->freed += (int64_t)size_before - (int64_t)timeline_size(timeline);
	if (paused && timeline_can_compress(timeline)) {
		loop_timer_start(journal->compress_timer, 1);
	} else if (paused && journal->freed >= WORTH_RETURNING) {
		journal->freed = 0;
		host_return_memory();
	}
	compress_soon(journal);
}

struct journal *journal_create(struct client *client, const struct job_ref *job,
                               const struct terminal *terminal)
{
	struct scope *scope = scope_create(loop_scope(client_loop(client)));
	struct journal *journal = scope_alloc(scope, sizeof(*journal));
	journal->client = client;
	journal->scope = scope;
	journal->job = *job;
	journal->terminal = terminal;
	journal->timeline = timeline_create(configured_limit(client));
	journal->compress_timer = loop_timer_create(scope, on_compress, journal);
	return journal;
}

void journal_destroy(struct journal *journal)
{
	recording_finish(&journal->past);
	recorder_destroy(journal->recorder);
	timeline_release(journal->timeline);
	scope_destroy(journal->scope);
}

void journal_prepare(struct journal *journal)
{
	timeline_prepare(journal->timeline, journal->terminal, now(journal));
}

void journal_note_output(struct journal *journal, struct span bytes)
{
	timeline_add_output(journal->timeline, journal->terminal, bytes, now(journal));
	journal->arrived += bytes.length;
	if (journal->recorder)
		recorder_output(journal->recorder, bytes, now(journal));
	compress_soon(journal);
}

void journal_note_resize(struct journal *journal)
{
	const struct terminal *terminal = journal->terminal;
	timeline_begin_chapter(journal->timeline, terminal, CHAPTER_RESIZE, now(journal));
	if (journal->recorder)
		recorder_resize(journal->recorder, terminal_cols(terminal), terminal_rows(terminal),
		                now(journal));
	compress_soon(journal);
}

void journal_note_break(struct journal *journal)
{
	timeline_begin_chapter(journal->timeline, journal->terminal, CHAPTER_BREAK, now(journal));
	if (journal->recorder) {
		recorder_reset(journal->recorder, now(journal));
		recorder_paint(journal->recorder, journal->terminal, now(journal));
	}
	compress_soon(journal);
}

void journal_mark(struct journal *journal, const char *label)
{
	timeline_mark(journal->timeline, journal->terminal, label, now(journal));
	if (journal->recorder)
		recorder_mark(journal->recorder, span_of(label), now(journal));
	compress_soon(journal);
}

void journal_typed(struct journal *journal, struct span bytes)
{
	if (journal->recorder && journal->keystrokes)
		recorder_input(journal->recorder, bytes, now(journal));
}

struct timeline *journal_timeline(const struct journal *journal)
{
	return journal->timeline;
}

/* Adding `shift_ms` to the times of `past` gives the loop's. */
static void take_past(struct journal *journal, const struct error *error, int64_t shift_ms)
{
	if (error)
		log_debug("the past of %s did not come: %s", journal->job.id, error->cause);
	else
		timeline_prepend(journal->timeline, journal->past.timeline, shift_ms);
	journal->reach = error ? REACH_FAILED : REACH_BACKLOG;
	recording_finish(&journal->past);
	scope_destroy(journal->fetching);
	compress_soon(journal);
}

static void on_record_loaded(void *context, const struct error *error)
{
	struct journal *journal = context;
	take_past(journal, error,
	          now(journal) - (int64_t)clock_wall_ms() + (int64_t)journal->past.started_ms);
}

static void on_past_ended(void *context, const struct error *error)
{
	struct journal *journal = context;
	struct error damage;
	/* Of a job from an earlier run of its sandbox, there is only the record. */
	if (error && (error->kind == ERROR_NOT_FOUND || error->kind == ERROR_STOPPED)) {
		recording_finish(&journal->past);
		job_past_load(journal->client, journal->fetching, &journal->job, &journal->past,
		              on_record_loaded, journal);
		return;
	}
	if (!error && !cast_read_end(&journal->past.reader, &damage))
		error = &damage;
	/* Its duration runs up to when it was written, which ties the server's clock to ours. */
	take_past(journal, error, journal->past_heard_ms - (int64_t)journal->past.duration_ms);
}

static void on_past_bytes(void *context, struct span bytes)
{
	struct journal *journal = context;
	struct error error;
	if (!journal->past_heard_ms)
		journal->past_heard_ms = now(journal);
	if (!cast_read(&journal->past.reader, bytes, &error))
		on_past_ended(journal, &error);
}

void journal_reach_back(struct journal *journal)
{
	bool wanted = journal->reach == REACH_ATTACHMENT || journal->reach == REACH_FAILED;
	if (!wanted || timeline_is_empty(journal->timeline) ||
	    timeline_is_trimmed(journal->timeline))
		return;
	struct backend *backend =
		client_endpoint(journal->client, journal->job.sandbox.endpoint, &(struct error){0});
	if (!backend || !backend_can(backend, CAN_REPLAY_PAST)) {
		journal->reach = REACH_UNSUPPORTED;
		return;
	}
	journal->reach = REACH_FETCHING;
	journal->fetching = scope_create(journal->scope);
	journal->past_heard_ms = 0;
	recording_init(&journal->past, configured_limit(journal->client));
	struct job_address address = job_ref_address(&journal->job);
	backend_read_past(backend, journal->fetching, &address,
	                  now(journal) - timeline_start_ms(journal->timeline), on_past_bytes,
	                  on_past_ended, journal);
}

static void on_reach_due(void *context)
{
	journal_reach_back(context);
}

void journal_reach_back_soon(struct journal *journal)
{
	if (journal->reach_timer || configured_limit(journal->client) == 0)
		return;
	journal->reach_timer = loop_timer_create(journal->scope, on_reach_due, journal);
	loop_timer_start(journal->reach_timer,
	                 REACH_AFTER_MS + randombytes_uniform(REACH_SPREAD_MS));
}

enum journal_reach journal_reach(const struct journal *journal)
{
	return journal->reach;
}

static void on_recording_failed(void *context, const struct error *error)
{
	struct journal *journal = context;
	/* It may be an earlier recording, whose last writes failed. */
	if (journal->recorder && recorder_has_failed(journal->recorder))
		journal_stop_recording(journal);
	journal->failed(journal->context, error);
}

void journal_start_recording(struct journal *journal, struct recorder *recorder, bool keystrokes,
                             backend_done *failed, void *context)
{
	const struct terminal *terminal = journal->terminal;
	journal_stop_recording(journal);
	journal->recorder = recorder;
	journal->keystrokes = keystrokes;
	journal->failed = failed;
	journal->context = context;
	recorder_on_failure(recorder, journal->scope, on_recording_failed, journal);
	recorder_begin(recorder, terminal_cols(terminal), terminal_rows(terminal), now(journal),
	               clock_wall_ms());
	recorder_paint(recorder, terminal, now(journal));
}

void journal_stop_recording(struct journal *journal)
{
	recorder_destroy(journal->recorder);
	journal->recorder = NULL;
}

const char *journal_recording(const struct journal *journal)
{
	return journal->recorder ? recorder_path(journal->recorder) : NULL;
}
