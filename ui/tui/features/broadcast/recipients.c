#include "tui/features/broadcast/recipients.h"

#include <stdlib.h>

#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "tui/core/subjects.h"
#include "tui/features/wall/wall.h"

enum {
	MOST_NAMED = 40
};

/* What the question on screen names: a buffer of `struct job_ref`. */
struct proposal {
	recipients_chosen *chosen;
	struct buffer sessions;
	struct target pattern; /* its sandbox is empty if the set is fixed */
};

static const struct job_ref *sessions_of(const struct proposal *proposal, size_t *count)
{
	*count = proposal->sessions.length / sizeof(struct job_ref);
	return (const struct job_ref *)proposal->sessions.data;
}

static void add_matching_sessions(struct app *app, struct proposal *proposal,
                                  const struct sandbox_ref *sandbox)
{
	struct job_listing listing = inventory_jobs(app_inventory(app), sandbox);
	for (size_t i = 0; i < listing.count; i++) {
		const struct job *job = &listing.jobs[i];
		struct job_ref ref = job_ref_make(sandbox, job->kind, job->id);
		if (job->kind == JOB_SESSION && !job->exited &&
		    (!proposal->pattern.name[0] || text_equals(proposal->pattern.name, job->name)))
			buffer_append(&proposal->sessions, &ref, sizeof(ref));
	}
}

static void match(struct app *app, struct proposal *proposal)
{
	buffer_truncate(&proposal->sessions, 0);
	for (struct sandbox_walk walk = {0}; sandbox_walk_next(app, &walk);) {
		if (subject_matches(app, &walk.ref, &proposal->pattern))
			add_matching_sessions(app, proposal, &walk.ref);
	}
}

/* Listings arrive while the question is open. It is asked anew only if they change the set. */
static void ask(struct modal *modal)
{
	struct proposal *proposal = modal->context;
	size_t length_before = proposal->sessions.length;
	char *before =
		memcpy(xmalloc(length_before + 1), buffer_text(&proposal->sessions), length_before);
	if (proposal->pattern.sandbox[0])
		match(modal->app, proposal);
	bool same = proposal->sessions.length == length_before &&
	            memcmp(before, buffer_text(&proposal->sessions), length_before) == 0;
	free(before);
	if (modal->dialog && same)
		return;

	size_t count;
	const struct job_ref *sessions = sessions_of(proposal, &count);
	struct buffer names = {0};
	for (size_t i = 0; i < count && i < MOST_NAMED; i++)
		buffer_printf(&names, "%s%s", i ? ", " : "",
		              subject_text(modal->app, &sessions[i]).text);
	if (count > MOST_NAMED)
		buffer_printf(&names, " and %zu more", count - MOST_NAMED);
	char *title = xasprintf("Type into %zu session%s?", count, count == 1 ? "" : "s");
	struct confirm_spec question = {title, buffer_text(&names), "Broadcast", .dangerous = true};
	if (count == 0)
		question = (struct confirm_spec){"Broadcast", "No running session has been found."};
	modal_set_dialog(modal, confirm_create(&question));
	free(title);
	buffer_finish(&names);
}

static bool on_confirmed(struct modal *modal)
{
	const struct proposal *proposal = modal->context;
	size_t count;
	const struct job_ref *sessions = sessions_of(proposal, &count);
	if (count > 0)
		proposal->chosen(modal->app, sessions, count);
	return true;
}

static void release(void *context)
{
	struct proposal *proposal = context;
	buffer_finish(&proposal->sessions);
}

static void list_panes(struct app *app, struct buffer *sessions)
{
	struct pane_list panes = layout_panes(workspace_tab(app_workspace(app))->layout);
	for (int i = 0; i < panes.count; i++) {
		const struct job_ref *job =
			&workspace_view(app_workspace(app), panes.ids[i])->subject;
		if (job->id[0] && job->kind == JOB_SESSION)
			buffer_append(sessions, job, sizeof(*job));
	}
}

/* Returns false if it has asked, or failed. */
static bool ask_pattern(struct command_run *run, struct target *pattern)
{
	const char *typed = run_ask(
		run,
		&(struct prompt_spec){"Broadcast",
	                              "To which sessions? Such as class-* or class-*@prod/lesson"});
	struct error error;
	if (typed &&
	    !target_parse(typed, TARGET_WITH_NAME | TARGET_WITH_PATTERN, pattern, &error)) {
		run_fail(run, &error);
		return false;
	}
	return typed && run_endpoint(run, pattern->endpoint);
}

void recipients_choose(struct command_run *run, recipients_chosen *chosen)
{
	struct view *wall = wall_on_screen(run->app);
	const struct menu_item sources[] = {
		{wall ? "The wall's sessions, as filtered" : "The panes of this tab", NULL, 't',
	         .word = "shown"},
		{"Those that match a pattern...", NULL, 'p', .word = "matching"},
	};
	int source = run_choose(
		run, &(struct menu_spec){"Broadcast", "Type into:", sources, COUNT_OF(sources)});
	struct proposal proposal = {chosen};
	if (source < 0 || (source == 1 && !ask_pattern(run, &proposal.pattern)))
		return;
	if (source == 0 && wall)
		wall_list_sessions(wall, &proposal.sessions);
	else if (source == 0)
		list_panes(run->app, &proposal.sessions);
	struct modal *modal = run_open(run, NULL, on_confirmed);
	modal->context = run_keep(run, &proposal, sizeof(proposal));
	scope_on_destroy(modal->scope, release, modal->context);
	modal->refresh = ask;
	modal->lists_every_job = source == 1;
	ask(modal);
}
