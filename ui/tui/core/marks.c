#include "tui/core/marks.h"

#include "client/attachment/attachment.h"
#include "client/inventory/inventory.h"
#include "tui/core/app.h"
#include "tui/core/job_text.h"
#include "tui/core/subjects.h"

struct attention view_attention(const struct view *view)
{
	struct attention listed = inventory_attention(app_inventory(view->app), &view->subject);
	return view->attachment && !listed.by_agent ? *attachment_attention(view->attachment)
	                                            : listed;
}

struct attention job_attention(struct app *app, const struct job_ref *job)
{
	const struct view *view = job_view(app, job);
	return view ? view_attention(view) : inventory_attention(app_inventory(app), job);
}

static struct mark mark_of(struct app *app, const struct job_ref *ref, struct attention attention)
{
	static const struct mark marks[] = {
		[ATTENTION_QUIET] = {SYMBOL_STOPPED, TONE_PLAIN, 1},
		[ATTENTION_WORKING] = {SYMBOL_RUNNING, TONE_GOOD, 2},
		[ATTENTION_EXITED] = {SYMBOL_DONE, TONE_PLAIN, 3},
		[ATTENTION_NEEDED] = {SYMBOL_ATTENTION, TONE_WARNING, 5},
	};
	const struct job *job = inventory_find_job(app_inventory(app), ref);
	if (job && job->exited && exit_tone(job->exit) == TONE_DANGER)
		return (struct mark){SYMBOL_FAILED, TONE_DANGER, 4};
	if (job && job->exited)
		return marks[ATTENTION_EXITED];
	if (attention.stuck)
		return (struct mark){SYMBOL_UNKNOWN, TONE_WARNING, 2};
	return marks[attention.state];
}

struct mark view_mark(const struct view *view)
{
	return mark_of(view->app, &view->subject, view_attention(view));
}

struct mark job_mark(struct app *app, const struct job_ref *job)
{
	return mark_of(app, job, job_attention(app, job));
}

bool sandbox_needs_attention(struct app *app, const struct sandbox_ref *sandbox)
{
	struct job_listing listing = inventory_jobs(app_inventory(app), sandbox);
	for (size_t i = 0; i < listing.count; i++) {
		struct job_ref job =
			job_ref_make(sandbox, listing.jobs[i].kind, listing.jobs[i].id);
		if (job_attention(app, &job).state == ATTENTION_NEEDED)
			return true;
	}
	return false;
}

int mark_draw(struct area row, int col, const struct theme *theme, struct mark mark)
{
	if (mark.urgency == 0)
		return col;
	struct style style = mark.tone == TONE_PLAIN ? theme->muted : tone_style(theme, mark.tone);
	return area_text(row, col, 0, style, theme_symbol(theme, mark.symbol));
}

const char *attention_word(const struct attention *attention)
{
	if (attention->state == ATTENTION_NEEDED)
		return "waiting";
	return attention->stuck ? "stuck" : attention_state_name(attention->state);
}
