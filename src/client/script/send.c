#include <stdlib.h>
#include <string.h>

#include "client/script/observer.h"
#include "client/script/script.h"
#include "term/extract.h"
#include "term/input.h"
#include "term/prompt_signs.h"

/*
 * Text and Enter in one read look like a paste, and to some programs so does an Enter that follows
 * closely. So the keys wait for the text to be shown, which proves that it has been read.
 */
enum echo_progress {
	ECHO_NONE,
	ECHO_SOME,  /* the screen has changed */
	ECHO_WHOLE, /* it shows the end of the text once more than it did */
};

/* How long the keys wait after each of those. */
static const uint64_t plain_delays_ms[] = {300, 20, 20},
		      application_delays_ms[] = {5000, 1500, 300};

enum {
	TAIL_MAX_LENGTH = 12
};

struct sending {
	struct observer observer;
	struct typing typing;
	bool sent;
	bool keys_wait; /* the text has gone ahead of them */
	enum echo_progress echo;
	char *screen_before; /* its text when the text was sent */
	struct loop_timer *key_timer;
	backend_done *done;
};

static void report(struct task *task, const struct error *error)
{
	((struct sending *)task)->done(task->context, error);
}

static void delay_keys(struct sending *sending)
{
	bool is_application = prompt_is_application(sending->observer.terminal);
	loop_timer_start(sending->key_timer,
	                 (is_application ? application_delays_ms : plain_delays_ms)[sending->echo]);
}

static void on_delivered(struct observer *observer)
{
	struct sending *sending = (struct sending *)observer;
	if (sending->keys_wait)
		delay_keys(sending);
	else
		task_end(&observer->task, NULL);
}

/* A string to free. */
static char *screen_text_of(const struct terminal *terminal)
{
	int64_t top = terminal_screen_line(terminal);
	struct buffer text = {0};
	extract_text(terminal, (struct range){{top, 0}, {top + terminal_rows(terminal), 0}}, 0,
	             &text);
	return buffer_take(&text);
}

/* Of its last word only, since a program may wrap the text at any space. */
static size_t count_tails(const char *screen, const char *text)
{
	const char *end = text + strlen(text), *tail = end;
	while (tail > text && tail[-1] != ' ' && end - tail < TAIL_MAX_LENGTH)
		tail--;
	size_t count = 0;
	for (; *tail && (screen = strstr(screen, tail)); screen++)
		count++;
	return count;
}

static void on_output(struct observer *observer, const struct stream_output *output)
{
	struct sending *sending = (struct sending *)observer;
	terminal_write(observer->terminal, output->bytes);
	if (!sending->keys_wait || sending->echo == ECHO_WHOLE)
		return;
	const char *text = sending->typing.text, *before = sending->screen_before;
	char *screen = screen_text_of(observer->terminal);
	enum echo_progress echo = strcmp(screen, before) != 0 ? ECHO_SOME : ECHO_NONE;
	if (count_tails(screen, text) > count_tails(before, text))
		echo = ECHO_WHOLE;
	free(screen);
	if (echo <= sending->echo)
		return;
	sending->echo = echo;
	if (loop_timer_running(sending->key_timer))
		delay_keys(sending);
}

static void send_bytes(struct sending *sending, struct span bytes)
{
	sending->sent = true;
	if (stream_send(sending->observer.stream, bytes))
		stream_await_delivery(sending->observer.stream);
}

static void press_keys(void *context)
{
	struct sending *sending = context;
	struct buffer bytes = {0};
	for (size_t i = 0; i < sending->typing.key_count; i++)
		input_encode_key(terminal_modes(sending->observer.terminal),
		                 sending->typing.keys[i], &bytes);
	sending->keys_wait = false;
	send_bytes(sending, buffer_span(&bytes));
	buffer_finish(&bytes);
}

static void type(struct sending *sending)
{
	const char *text = sending->typing.text;
	sending->keys_wait = sending->typing.key_count > 0;
	sending->screen_before = screen_text_of(sending->observer.terminal);
	scope_on_destroy(sending->observer.task.scope, free, sending->screen_before);
	if (text && *text)
		send_bytes(sending, span_of(text));
	else
		press_keys(sending);
}

static void on_status(struct observer *observer, const struct stream_status *status)
{
	struct sending *sending = (struct sending *)observer;
	struct error error;
	if (status->read_only) {
		error_set(&error, ERROR_DENIED, "this key may only watch, so nothing was typed");
		error_advise(&error, "use a token that was made with --write");
		task_end(&observer->task, &error);
	} else if (!stream_state_is_final(status->state)) {
		/* Only the replay tells how the program wants its keys. */
		bool ready = status->caught_up || sending->typing.key_count == 0;
		if (!sending->sent && status->state == STREAM_LIVE && ready)
			type(sending);
	} else if (sending->sent) {
		/* What was typed may be the very thing that ended it. */
		task_end(&observer->task, NULL);
	} else {
		error_set(&error, ERROR_NOT_FOUND, "the session has ended, and nothing was typed");
		task_end(&observer->task, &error);
	}
}

void script_send(struct client *client, struct scope *scope, const struct job_ref *session,
                 const struct typing *typing, backend_done *done, void *context)
{
	static const struct observer_type observer_type = {
		.needs_session = true,
		.keeps_up = true,
		.status = on_status,
		.write = on_output,
		.delivered = on_delivered,
	};
	struct sending *sending = task_create(client, scope, sizeof(*sending), report, context);
	struct scope *own = sending->observer.task.scope;
	sending->done = done;
	sending->key_timer = loop_timer_create(own, press_keys, sending);
	sending->typing.text = scope_strdup(own, typing->text);
	if (typing->key_count > 0) {
		size_t size = typing->key_count * sizeof(*typing->keys);
		sending->typing.keys = memcpy(scope_alloc(own, size), typing->keys, size);
		sending->typing.key_count = typing->key_count;
	}
	observer_start(&sending->observer, &observer_type, session);
}
