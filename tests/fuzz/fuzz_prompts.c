/* A program's screens, which are searched for questions and logins. Parts take turns with keys. */
#include <stdlib.h>

#include "client/ports/login.h"
#include "harness.h"
#include "term/activity.h"
#include "term/dialog.h"
#include "term/prompt_signs.h"

enum {
	LONG_REST_MS = 3000
};

static void on_notification(void *activity, const char *title, const char *body)
{
	activity_note_alert(*(struct activity **)activity, 1, title, body);
}

static void check_screen(const struct terminal *terminal)
{
	char question[JOB_ALERT_SIZE];
	CHECK(!dialog_find(terminal, question) || is_printable(question));
	free(prompt_last_line(terminal));
	struct login login = login_find(terminal);
	CHECK(!login.url || (is_printable(login.url) && login.port > 0));
	free(login.url);
}

/* The agent sends it as JSON, and the client refuses what is beyond these bounds. */
static void check_report(struct job_activity report)
{
	CHECK(is_printable(report.alert) && is_printable(report.question));
	CHECK(report.asking.count <= MOST_ASKING_LINES && report.unlikely <= report.asking.count);
	for (size_t i = 0; i < report.asking.count; i++)
		CHECK(span_of(report.asking.items[i]).length <= ASKING_LINE_MAX_LENGTH);
	strv_finish(&report.asking);
}

void fuzz_prompts(struct span input)
{
	static const struct terminal_callbacks callbacks = {.notify = on_notification};
	struct activity *activity;
	struct terminal *terminal = terminal_create(50, 14, 10, &callbacks, &activity);
	uint64_t now_ms = 1;
	activity = activity_create(terminal, now_ms);
	for (struct span output, keys; take_part(&input, &output);) {
		terminal_write(terminal, output);
		activity_note_output(activity, now_ms, false);
		activity_examine(activity, now_ms += ACTIVITY_TICK_MS);
		activity_examine(activity, now_ms += LONG_REST_MS);
		check_report(activity_report(activity, now_ms));
		if (take_part(&input, &keys))
			activity_note_input(activity, now_ms, keys, keys.length % 2);
	}
	check_screen(terminal);
	activity_destroy(activity);
	terminal_destroy(terminal);
}
