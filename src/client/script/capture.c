#include "client/script/observer.h"
#include "client/script/script.h"
#include "term/extract.h"

struct capturing {
	struct observer observer;
	unsigned flags;
	bool start_lost;
	capture_done *done;
};

static void report_failure(struct task *task, const struct error *error)
{
	((struct capturing *)task)->done(task->context, error, NULL);
}

static void on_gap(struct observer *observer, enum stream_gap gap)
{
	((struct capturing *)observer)->start_lost = gap == STREAM_GAP_LOST;
}

static void read_text(const struct terminal *terminal, unsigned flags, struct buffer *text)
{
	int64_t top = terminal_screen_line(terminal);
	struct range range = {
		.start = {flags & CAPTURE_HISTORY ? terminal_first_line(terminal) : top},
		.end = {top + terminal_rows(terminal) - 1, terminal_cols(terminal)},
	};
	extract_text(terminal, range,
	             (flags & CAPTURE_STYLES ? EXTRACT_STYLES : 0) |
	                     (flags & CAPTURE_JOINED ? 0 : EXTRACT_KEEP_WRAPS),
	             text);
	while (text->length > 0 && text->data[text->length - 1] == '\n')
		buffer_truncate(text, text->length - 1);
	if (text->length > 0)
		buffer_append_byte(text, '\n');
}

static const char *caveat_of(const struct capturing *capturing, const struct stream_status *status)
{
	const struct terminal *terminal = capturing->observer.terminal;
	if (status->can.restore_screen)
		return NULL;
	if (!status->sized && !stream_state_is_final(status->state))
		return "the session's size is unknown, so it is drawn at 80x24";
	/* Once a screenful has scrolled by, what came before cannot show. */
	bool scrolled = terminal_screen_line(terminal) > terminal_first_line(terminal);
	if (capturing->start_lost && (!scrolled || capturing->flags & CAPTURE_HISTORY))
		return "the endpoint holds only the newest output, so some text may be missing";
	return NULL;
}

static void on_status(struct observer *observer, const struct stream_status *status)
{
	struct capturing *capturing = (struct capturing *)observer;
	struct task *task = &observer->task;
	if (!status->caught_up && !stream_state_is_final(status->state))
		return;
	struct buffer text = {0};
	read_text(observer->terminal, capturing->flags, &text);
	struct capture capture = {buffer_span(&text), caveat_of(capturing, status)};
	scope_detach(task->scope);
	capturing->done(task->context, NULL, &capture);
	scope_destroy(task->scope);
	buffer_finish(&text);
}

void script_capture(struct client *client, struct scope *scope, const struct job_ref *session,
                    unsigned flags, capture_done *done, void *context)
{
	static const struct observer_type observer_type = {
		.needs_session = true,
		.needs_size = true,
		.status = on_status,
		.gap = on_gap,
	};
	struct capturing *capturing =
		task_create(client, scope, sizeof(*capturing), report_failure, context);
	capturing->flags = flags;
	capturing->done = done;
	observer_start(&capturing->observer, &observer_type, session);
}
