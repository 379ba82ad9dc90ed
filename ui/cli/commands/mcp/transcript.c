#include "cli/commands/mcp/transcript.h"

#include <sys/param.h>

#include "cli/commands/mcp/excerpt.h"
#include "cli/output.h"
#include "client/core/client.h"
#include "client/manage/manage.h"
#include "client/start/start.h"
#include "client/stream/stream.h"
#include "loop/loop.h"

enum {
	PENDING_LIMIT = 1024 * 1024,
	/* A terminal drops what a line has beyond this many bytes, on some systems. */
	PIECE_LENGTH = 1000,
	/* A running session keeps a remote sandbox awake, and billed. */
	IDLE_MS = 5 * 60 * 1000,
	GIVE_UP_MS = 60 * 1000,
};

/* Ctrl-D hands an unfinished line over to `cat`. With nothing before it, it ends `cat`. */
#define CONTROL_D "\x04"

static const char script[] =
	"stty -echo -isig -icrnl; echo 'What a model does here, through dunemux mcp'; exec cat";

struct transcript {
	struct transcript *next;
	struct transcripts *all;
	struct scope *scope;
	struct sandbox_ref sandbox;
	struct stream *stream;
	struct loop_timer *idle_timer;
	uint64_t busy_until_ms;
	struct buffer pending; /* as it is to be typed */
	bool is_ready;         /* the script has printed its heading, and so has turned echo off */
	bool is_closing;
};

struct transcripts {
	struct client *client;
	struct scope *scope;
	struct transcript *first;
	backend_done *closed;
	void *context;
};

static void release(void *context)
{
	struct transcript *transcript = context, **link = &transcript->all->first;
	while (*link != transcript)
		link = &(*link)->next;
	*link = transcript->next;
	if (transcript->stream)
		stream_destroy(transcript->stream);
	buffer_finish(&transcript->pending);
}

static void end(struct transcript *transcript, const struct error *error)
{
	struct transcripts *all = transcript->all;
	if (error)
		output_message("cannot show the model's calls in %s: %s", transcript->sandbox.name,
		               error->cause);
	scope_destroy(transcript->scope);
	if (all->closed && !all->first)
		all->closed(all->context, NULL);
}

static void send_pending(struct transcript *transcript)
{
	if (transcript->is_ready && transcript->pending.length > 0 &&
	    stream_send(transcript->stream, buffer_span(&transcript->pending)))
		buffer_truncate(&transcript->pending, 0);
}

static void on_output(void *context, const struct stream_output *output)
{
	struct transcript *transcript = context;
	transcript->is_ready = true;
	send_pending(transcript);
}

static void on_status(void *context, const struct stream_status *status)
{
	if (stream_state_is_final(status->state))
		end(context, status->state == STREAM_FAILED ? &status->error : NULL);
	else
		send_pending(context);
}

static void on_session(void *context, const struct error *error, const struct job_ref *ref,
                       const struct job *job)
{
	static const struct stream_callbacks callbacks = {.output = on_output, .status = on_status};
	struct transcript *transcript = context;
	if (error) {
		end(transcript, error);
		return;
	}
	struct stream_options options = {.job = *ref, .give_up_ms = GIVE_UP_MS};
	transcript->stream = stream_open(transcript->all->client, &options, &callbacks, transcript);
}

/* Another server may have one open. A session that only has its name must not be typed into. */
static void on_jobs(void *context, const struct error *error, const struct job *jobs, size_t count)
{
	struct transcript *transcript = context;
	for (size_t i = 0; !error && i < count; i++) {
		if (!jobs[i].exited && strv_contains(&jobs[i].command, script)) {
			struct job_ref ref =
				job_ref_make(&transcript->sandbox, jobs[i].kind, jobs[i].id);
			on_session(transcript, NULL, &ref, &jobs[i]);
			return;
		}
	}
	struct start_request request = {
		.sandbox = transcript->sandbox,
		.job = {.kind = JOB_SESSION,
	                .name = TRANSCRIPT_SESSION,
	                .argv = (const char *const[]){"sh", "-c", script, NULL}},
	};
	client_start(transcript->all->client, transcript->scope, &request, on_session, transcript);
}

static void close_session(void *context)
{
	struct transcript *transcript = context;
	transcript->is_closing = true;
	buffer_append_text(&transcript->pending, CONTROL_D);
	send_pending(transcript);
}

static struct transcript *find(struct transcripts *all, const struct sandbox_ref *sandbox)
{
	for (struct transcript *transcript = all->first; transcript; transcript = transcript->next)
		if (!transcript->is_closing && sandbox_ref_equals(&transcript->sandbox, sandbox))
			return transcript;
	return NULL;
}

static struct transcript *create(struct transcripts *all, const struct sandbox_ref *sandbox)
{
	struct scope *scope = scope_create(all->scope);
	struct transcript *transcript = scope_alloc(scope, sizeof(*transcript));
	*transcript = (struct transcript){all->first, all, scope, *sandbox};
	all->first = transcript;
	scope_on_destroy(scope, release, transcript);
	transcript->idle_timer = loop_timer_create(scope, close_session, transcript);
	client_list_jobs(all->client, scope, sandbox, on_jobs, transcript);
	return transcript;
}

struct transcripts *transcripts_create(struct client *client, struct scope *scope)
{
	struct transcripts *all = scope_alloc(scope, sizeof(*all));
	*all = (struct transcripts){.client = client, .scope = scope};
	return all;
}

void transcripts_open(struct transcripts *all, const struct sandbox_ref *sandbox, uint64_t busy_ms)
{
	struct transcript *transcript = find(all, sandbox);
	if (!transcript)
		transcript = create(all, sandbox);
	uint64_t now = loop_now(client_loop(all->client));
	transcript->busy_until_ms = MAX(transcript->busy_until_ms, now + busy_ms);
	loop_timer_start(transcript->idle_timer, transcript->busy_until_ms - now + IDLE_MS);
}

void transcripts_show(struct transcripts *all, const struct sandbox_ref *sandbox, struct span text)
{
	struct transcript *transcript = find(all, sandbox);
	if (!transcript)
		return;
	size_t unsent = transcript->stream ? stream_pending_input(transcript->stream) : 0;
	while (text.length > 0 && unsent + transcript->pending.length < PENDING_LIMIT) {
		/* Spelling a byte out makes it up to four. */
		struct span piece = whole_characters(text, PIECE_LENGTH / 4);
		append_readable(&transcript->pending, piece);
		if (piece.data[piece.length - 1] != '\n')
			buffer_append_text(&transcript->pending, CONTROL_D);
		text = span_after(text, piece.length);
	}
	send_pending(transcript);
}

void transcripts_close(struct transcripts *all, backend_done *done, void *context)
{
	all->closed = done;
	all->context = context;
	for (struct transcript *transcript = all->first; transcript; transcript = transcript->next)
		close_session(transcript);
	if (!all->first)
		done(context, NULL);
}
