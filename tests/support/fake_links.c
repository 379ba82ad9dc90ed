/* The fake endpoint's links: each replays its job's events from a resume point, and then follows.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loop/loop.h"
#include "support/fake_backend.h"

/* Output, or else a new size. */
struct fake_event {
	char *text;
	int cols, rows;
};

struct fake_writer {
	struct fake_writer *next;
	char *name;
	uint64_t taken;
};

struct fake_link {
	struct list in_fake;
	struct link *link;
	struct fake_backend *fake;
	struct fake_job *job; /* NULL once it is cut */
	struct fake_writer *writer;
	struct loop_timer *timer;
	size_t position;
	uint64_t acknowledged;
	uint64_t taken_before;  /* on earlier links, if this one counts from 0 */
	unsigned round_trip_ms; /* of a probe's answer that is on its way */
	bool extended, live, paused;
	bool exited;
	struct exit_status exit;
};

static void wake(struct fake_link *connection)
{
	loop_timer_start(connection->timer, 0);
}

static void add_event(struct fake_job *job, struct fake_event event)
{
	job->events = xgrow(job->events, &job->event_capacity, job->event_count + 1, sizeof(event));
	job->events[job->event_count++] = event;
	LIST_FOR_EACH (struct fake_link, connection, &job->fake->connections, in_fake)
		wake(connection);
}

void fake_print(struct fake_job *job, const char *text)
{
	add_event(job, (struct fake_event){.text = xstrdup(text)});
}

void fake_resize(struct fake_job *job, int cols, int rows)
{
	if (cols == job->job.cols && rows == job->job.rows)
		return;
	job->job.cols = cols;
	job->job.rows = rows;
	add_event(job, (struct fake_event){.cols = cols, .rows = rows});
}

void fake_exit(struct fake_job *job, int code)
{
	job->job.exited = true;
	job->job.exit.code = code;
	LIST_FOR_EACH (struct fake_link, connection, &job->fake->connections, in_fake) {
		if (connection->job == job) {
			connection->exited = true;
			connection->exit = job->job.exit;
			wake(connection);
		}
	}
}

void fake_forget_output(struct fake_job *job)
{
	job->first_held = job->event_count;
}

static void cut(struct fake_link *connection)
{
	connection->job = NULL;
	wake(connection);
}

void fake_cut(struct fake_backend *fake)
{
	LIST_FOR_EACH (struct fake_link, connection, &fake->connections, in_fake) {
		connection->exited = false;
		cut(connection);
	}
}

void fake_answer_probe(struct fake_backend *fake, unsigned round_trip_ms)
{
	LIST_FOR_EACH (struct fake_link, connection, &fake->connections, in_fake) {
		connection->round_trip_ms = round_trip_ms;
		wake(connection);
	}
}

void fake_release_links(struct fake_job *job)
{
	LIST_FOR_EACH (struct fake_link, connection, &job->fake->connections, in_fake)
		if (connection->job == job)
			cut(connection);
	for (size_t i = 0; i < job->event_count; i++)
		free(job->events[i].text);
	free(job->events);
	for (struct fake_writer *writer = job->writers, *next; writer; writer = next) {
		next = writer->next;
		free(writer->name);
		free(writer);
	}
}

static struct fake_writer *writer_named(struct fake_job *job, const char *name)
{
	struct fake_writer *writer = job->writers;
	while (writer && strcmp(writer->name, name) != 0)
		writer = writer->next;
	if (!writer) {
		writer = xcalloc(1, sizeof(*writer));
		*writer = (struct fake_writer){.next = job->writers, .name = xstrdup(name)};
		job->writers = writer;
	}
	return writer;
}

static bool emit(struct fake_link *connection, struct link_event event)
{
	return link_emit(connection->link, &event);
}

static bool emit_screen(struct fake_link *connection)
{
	const struct job *job = &connection->job->job;
	return !connection->extended || job->kind == JOB_PROCESS || connection->link->options.raw ||
	       emit(connection,
	            (struct link_event){.kind = LINK_SCREEN, .cols = job->cols, .rows = job->rows});
}

static bool emit_next_event(struct fake_link *connection)
{
	const struct fake_job *job = connection->job;
	if (connection->position < job->first_held) {
		connection->position = job->first_held;
		return emit(connection, (struct link_event){.kind = LINK_GAP}) &&
		       emit_screen(connection);
	}

	const struct fake_event *next = &job->events[connection->position++];
	char resume[24];
	snprintf(resume, sizeof(resume), "%zu", connection->position);
	struct link_event event = {.resume = resume, .cols = next->cols, .rows = next->rows};
	event.kind = next->text ? LINK_OUTPUT : LINK_SIZE;
	if (next->text)
		event.bytes = span_of(next->text);
	return (!next->text && !connection->extended) || emit(connection, event);
}

/* Fills in what the owner has yet to hear of, apart from output. */
static bool next_news(struct fake_link *connection, struct link_event *event)
{
	*event = (struct link_event){0};
	if (!connection->live && (connection->extended || connection->round_trip_ms)) {
		connection->live = true;
		event->kind = LINK_LIVE;
	} else if (!connection->fake->withholds_acks &&
	           connection->acknowledged < connection->writer->taken) {
		connection->acknowledged = connection->writer->taken;
		event->kind = connection->fake->never_confirms ? LINK_INPUT_SENT : LINK_INPUT_TAKEN;
		event->input_offset = connection->acknowledged - connection->taken_before;
	} else if (connection->round_trip_ms) {
		event->kind = LINK_ROUND_TRIP;
		event->round_trip_ms = connection->round_trip_ms;
		connection->round_trip_ms = 0;
	} else {
		return false;
	}
	return true;
}

static void deliver(void *context)
{
	struct fake_link *connection = context;
	struct link_event news;
	while (connection->job && !connection->paused) {
		if (connection->position < connection->job->event_count) {
			if (!emit_next_event(connection))
				return;
		} else if (!next_news(connection, &news)) {
			break;
		} else if (!emit(connection, news)) {
			return;
		}
	}

	struct error error;
	error_set(&error, ERROR_NETWORK, "the link was cut");
	if (connection->exited && !connection->paused) {
		if (emit(connection,
		         (struct link_event){.kind = LINK_EXIT, .exit = connection->exit}))
			link_end(connection->link, LINK_FINISHED, NULL);
	} else if (!connection->job) {
		link_end(connection->link, LINK_DROPPED, &error);
	}
}

static struct fake_link *connection_create(struct link *link, struct fake_job *job)
{
	struct fake_link *connection = scope_alloc(link->scope, sizeof(*connection));
	connection->link = link;
	connection->fake = job->fake;
	connection->job = job;
	connection->writer = writer_named(job, link->options.writer);
	connection->acknowledged = connection->writer->taken;
	connection->timer = loop_timer_create(link->scope, deliver, connection);
	connection->position = link->options.resume ? strtoul(link->options.resume, NULL, 10) : 0;
	connection->extended = job->fake->kind == FAKE_LOCAL;
	connection->exited = job->job.exited;
	connection->exit = job->job.exit;
	list_append(&job->fake->connections, &connection->in_fake);
	return connection;
}

static void open_link(struct link *link)
{
	struct fake_job *job = fake_job_of(link->call);
	if (!job)
		return;
	struct error error;
	if (link->options.passive && job->fake->kind == FAKE_0_12) {
		error_set(&error, ERROR_STOPPED, "connecting may start the sandbox");
		link_end(link, LINK_WOULD_WAKE, &error);
		return;
	}
	if (link->options.resume && job->fake->refuses_resume) {
		error_set(&error, ERROR_PROTOCOL, "unknown cursor");
		link_end(link, LINK_RESUME_REFUSED, &error);
		return;
	}

	struct fake_link *connection = connection_create(link, job);
	bool extended = connection->extended;
	connection->taken_before = extended ? 0 : connection->writer->taken;
	struct link_event ready = {
		.kind = LINK_READY,
		.can = {extended, extended, extended, extended, extended},
		.input_offset = connection->writer->taken - connection->taken_before,
	};
	link->connection = connection;
	wake(connection);
	if (emit(connection, ready) && !link->options.resume)
		emit_screen(connection);
}

static void close_link(struct link *link)
{
	struct fake_link *connection = link->connection;
	if (connection)
		list_remove(&connection->in_fake);
}

static void send_input(struct link *link, struct span bytes)
{
	struct fake_link *connection = link->connection;
	wake(connection);
	if (!connection->job || connection->fake->loses_input)
		return;
	buffer_append_span(&connection->job->input, bytes);
	connection->writer->taken += bytes.length;
}

static void end_input(struct link *link)
{
	struct fake_link *connection = link->connection;
	if (connection->job && !connection->fake->loses_input)
		connection->job->input_ends++;
}

static void resize(struct link *link, int cols, int rows)
{
	struct fake_job *job = ((struct fake_link *)link->connection)->job;
	if (!job)
		return;
	job->resizes++;
	fake_resize(job, cols, rows);
}

static void set_colors(struct link *link, const struct terminal_colors *colors)
{
	struct fake_job *job = ((struct fake_link *)link->connection)->job;
	if (job)
		job->colors = colors;
}

static void pause_link(struct link *link, bool paused)
{
	struct fake_link *connection = link->connection;
	connection->paused = paused;
	wake(connection);
}

const struct link_operations fake_link_operations = {
	.open = open_link,
	.close = close_link,
	.send = send_input,
	.end_input = end_input,
	.resize = resize,
	.set_colors = set_colors,
	.pause = pause_link,
};
