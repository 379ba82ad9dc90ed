#include "cli/commands/sessions/raw_attach.h"

#include <signal.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/passthrough.h"
#include "loop/fd_io.h"
#include "term/queries.h"
#include "tty/device/raw.h"
#include "tui/shell/tui.h"

enum {
	MAX_PREFIXES = 8
};

/* The terminal on stdin, while it types into a job. */
struct raw_keyboard {
	struct passthrough *passthrough;
	struct raw_terminal *terminal;
	struct loop_timer *timer;
	struct buffer typed;
	bool detached;
};

static void send_typed(struct raw_keyboard *keyboard, bool staying)
{
	if (keyboard->typed.length > 0)
		stream_send(passthrough_stream(keyboard->passthrough),
		            buffer_span(&keyboard->typed));
	buffer_truncate(&keyboard->typed, 0);
	unsigned timeout_ms = raw_terminal_timeout_ms(keyboard->terminal);
	if (timeout_ms > 0)
		loop_timer_start(keyboard->timer, timeout_ms);
	else
		loop_timer_stop(keyboard->timer);
	if (!staying) {
		keyboard->detached = true;
		passthrough_leave(keyboard->passthrough, NULL);
	}
}

static void on_typed(void *context, struct span bytes)
{
	struct raw_keyboard *keyboard = context;
	send_typed(keyboard, raw_terminal_filter(keyboard->terminal, bytes, &keyboard->typed));
}

static void on_timeout(void *context)
{
	struct raw_keyboard *keyboard = context;
	send_typed(keyboard, raw_terminal_expire(keyboard->terminal, &keyboard->typed));
}

static void on_terminal_gone(void *context, const struct error *error)
{
	struct raw_keyboard *keyboard = context;
	struct error gone;
	error_set(&gone, ERROR_SYSTEM, "the terminal has gone");
	passthrough_leave(keyboard->passthrough, error ? error : &gone);
}

static void on_resized(void *context, int number)
{
	struct raw_keyboard *keyboard = context;
	int cols;
	int rows;
	if (terminal_size(&cols, &rows))
		stream_resize(passthrough_stream(keyboard->passthrough), cols, rows);
}

static size_t read_prefixes(struct config *config, struct key prefixes[MAX_PREFIXES])
{
	struct keymap *keymap = tui_keymap_create();
	keymap_load(keymap, config);
	size_t count = keymap_prefix_keys(keymap, prefixes, MAX_PREFIXES);
	keymap_destroy(keymap);
	return count;
}

static bool pass_with_keyboard(struct invocation *invocation, const struct found_job *job,
                               struct passthrough_options *options, struct error *error)
{
	static const struct fd_reader_callbacks callbacks = {on_typed, on_terminal_gone};
	struct key prefixes[MAX_PREFIXES];
	size_t prefix_count = read_prefixes(client_config(invocation->client), prefixes);
	struct ref_text target = found_job_target(job, invocation);
	output_remark("attached to %s; %s then d detaches", target.text,
	              key_name(prefixes[0]).text);
	struct raw_keyboard keyboard = {.terminal =
	                                        raw_terminal_open(prefixes, prefix_count, error)};
	if (!keyboard.terminal)
		return false;

	struct scope *scope = scope_create(invocation->scope);
	terminal_size(&options->stream.cols, &options->stream.rows);
	keyboard.passthrough = passthrough_open(invocation, options);
	keyboard.timer = loop_timer_create(scope, on_timeout, &keyboard);
	fd_reader_create(scope, STDIN_FILENO, &callbacks, &keyboard);
	loop_signal_create(scope, SIGWINCH, on_resized, &keyboard);
	bool succeeded = passthrough_await(keyboard.passthrough, error);

	scope_destroy(scope);
	raw_terminal_close(keyboard.terminal);
	buffer_finish(&keyboard.typed);
	if (keyboard.detached) {
		fputc('\n', stderr);
		output_remark("detached; %s keeps running", target.text);
	}
	return succeeded;
}

bool raw_attach(struct invocation *invocation, const struct found_job *job, bool read_only,
                struct error *error)
{
	bool is_session = job->ref.kind == JOB_SESSION;
	bool has_keyboard = is_session && isatty(STDIN_FILENO);
	bool has_screen = is_session && isatty(STDOUT_FILENO);
	struct passthrough_options options = {
		.stream = {.job = job->ref,
	                   .raw = true,
	                   .must_connect = job->is_url,
	                   .read_only = read_only,
	                   .answers = has_keyboard && has_screen && !read_only},
		.piped_input = is_session && !has_keyboard && !read_only,
		.replay_filter = has_screen ? query_filter_create() : NULL,
	};
	bool succeeded = has_keyboard
	                         ? pass_with_keyboard(invocation, job, &options, error)
	                         : passthrough_await(passthrough_open(invocation, &options), error);
	query_filter_destroy(options.replay_filter);
	return succeeded;
}
