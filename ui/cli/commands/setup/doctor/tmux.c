#include <stdlib.h>

#include "cli/commands/setup/doctor/checks.h"
#include "loop/child.h"
#include "store/plain_text.h"
#include "tty/capabilities.h"

/* `test` is a tmux format that gives 1 when all is well, so tmux judges its own settings. */
static const struct {
	const char *test, *good, *bad, *setting;
} rules[] = {
	{"#{e|<=:#{escape-time},50}", "Esc passes at once",
         "Esc is held back for a noticeable time", "set -s escape-time 10"},
	{"#{?client_termname,#{m:*RGB*,#{client_termfeatures}},1}", "24-bit colour passes",
         "colours are cut to 256", "set -as terminal-features ',*:RGB'"},
	{"#{m/r:^(on|always|1)$,#{extended-keys}}", "extended keys pass",
         "Shift+Enter arrives as Enter", "set -s extended-keys on"},
	{"#{!=:#{set-clipboard},off}", "copied text passes", "copied text stays within tmux",
         "set -s set-clipboard on"},
	{"#{m/r:^(on|1)$,#{focus-events}}", "focus changes pass",
         "programs are not told of focus changes", "set -s focus-events on"},
	/* Before tmux 3.3 there is no such option, and they always pass. */
	{"#{m/r:^(on|all|1|)$,#{allow-passthrough}}", "notifications pass",
         "notifications do not reach the desktop", "set -g allow-passthrough on"},
};

struct tmux_query {
	struct outcome outcome;
	struct findings *findings;
};

static void judge(struct findings *findings, struct span answers)
{
	struct span answer;
	for (size_t i = 0; i < COUNT_OF(rules) && plain_text_next_line(&answers, &answer); i++) {
		char *remedy = xasprintf("add to ~/.tmux.conf: %s", rules[i].setting);
		if (span_equals(answer, "1"))
			findings_add(findings, VERDICT_OK, NULL, "%s", rules[i].good);
		else
			findings_add(findings, VERDICT_NOTE, remedy, "%s", rules[i].bad);
		free(remedy);
	}
}

static void on_answered(void *context, const struct error *error, const struct child_result *result)
{
	struct tmux_query *query = context;
	if (error || result->exit_code != 0)
		findings_add(query->findings, VERDICT_NOTE, NULL,
		             "TMUX is set, but tmux does not tell its settings");
	else
		judge(query->findings, result->output);
	outcome_set(&query->outcome, NULL);
}

void check_tmux(struct findings *findings, struct invocation *invocation)
{
	if (!environment_has("TMUX"))
		return;
	findings->section = "The enclosing tmux";
	struct strv argv = {0};
	strv_push(&argv, "tmux");
	for (size_t i = 0; i < COUNT_OF(rules); i++)
		strv_extend(&argv, (const char *const[]){"display-message", "-p", rules[i].test,
		                                         ";", NULL});
	struct tmux_query query = {.findings = findings};
	struct error ignored;
	child_run(invocation->scope, &(struct child_request){.argv = strv_items(&argv)},
	          on_answered, &query);
	outcome_await(&query.outcome, invocation, &ignored);
	strv_finish(&argv);
}
