/* Writing the present tabs and panes as the commands that would bring them up. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/words.h"
#include "client/manage/manage.h"
#include "loop/work.h"
#include "store/project_file.h"
#include "tui/core/run.h"
#include "tui/features/session/session.h"

struct layout_saving {
	struct command_run *run;
	const char *path;
	const struct sandbox_ref *project; /* if the file is a project's, its sandbox */
	struct strv listed;                /* the sandboxes whose jobs have been asked for */
	struct job_list jobs;
	struct strv owners; /* of each job */
	struct buffer text;
	struct error error;
};

struct layout_write {
	char *path, *text;
	bool may_replace, exists;
	struct error error;
};

static struct ref_text operand_for(const struct layout_saving *saving,
                                   const struct sandbox_ref *sandbox)
{
	return sandbox_ref_operand(app_client(saving->run->app), sandbox);
}

/* Most words are as a sandbox reported them. Each stays one word, on one line. */
static void add_word(struct layout_saving *saving, const char *before, const char *word)
{
	char *printable = text_printable(word);
	if (!text_equals(printable, word))
		error_set(&saving->error, ERROR_USAGE,
		          "a layout cannot hold the control characters of \"%s\"", word);
	buffer_append_text(&saving->text, before);
	words_quote(&saving->text, word);
	free(printable);
}

static const struct job *job_of(const struct layout_saving *saving, const struct job_ref *ref)
{
	struct ref_text owner = operand_for(saving, &ref->sandbox);
	for (size_t i = 0; i < saving->jobs.count; i++)
		if (text_equals(saving->jobs.items[i].id, ref->id) &&
		    text_equals(saving->owners.items[i], owner.text))
			return &saving->jobs.items[i];
	return NULL;
}

/* Ends a line with what runs in the first pane of `node`. What is no session becomes a shell. */
static void add_session(struct layout_saving *saving, const struct layout *node)
{
	struct view *view =
		workspace_view(app_workspace(saving->run->app), layout_panes(node).ids[0]);
	const struct sandbox_ref *sandbox = &view->subject.sandbox;
	if (sandbox->name[0] && !saving->project) {
		add_word(saving, " --sandbox ", operand_for(saving, sandbox).text);
	} else if (sandbox->name[0] && !sandbox_ref_equals(sandbox, saving->project)) {
		error_set(&saving->error, ERROR_USAGE,
		          "a project's layout cannot have a pane of %s",
		          operand_for(saving, sandbox).text);
		error_advise(&saving->error, "close that pane, or name another file");
	}
	const struct job *job = job_of(saving, &view->subject);
	if (job && job->name[0])
		add_word(saving, " --name ", job->name);
	const char *inside = job && job->cwd ? path_within(job->cwd, "/workspace") : NULL;
	if (job && job->cwd && job->cwd[0] && !text_equals(inside, ""))
		add_word(saving, " --cwd=", inside && inside[1] ? inside + 1 : job->cwd);
	for (size_t i = 0; job && !job_runs_a_shell(job) && i < job->command.count; i++)
		add_word(saving, i == 0 ? " -- " : " ", job->command.items[i]);
	buffer_append_byte(&saving->text, '\n');
}

static int64_t weight_from(const struct layout *child)
{
	int64_t sum = 0;
	for (; child; child = child->next)
		sum += child->weight;
	return MAX(sum, 1);
}

/* Pane `number` fills the place of `node` so far. `focus` is the number of the focused pane. */
static void add_splits(struct layout_saving *saving, const struct layout *node, int number,
                       int *focus)
{
	if (!node->first)
		return;
	if (*focus != number)
		buffer_printf(&saving->text, "select-pane %d\n", number);
	*focus = number;
	for (const struct layout *child = node->first; child->next; child = child->next) {
		int64_t all = weight_from(child);
		int share = (int)((100 * weight_from(child->next) + all / 2) / all);
		buffer_printf(&saving->text, "split-%s --size %d%%",
		              node->split == SPLIT_BESIDE ? "beside" : "below",
		              MAX(1, MIN(share, 99)));
		add_session(saving, child->next);
		++*focus;
	}
	for (const struct layout *child = node->first; child; child = child->next) {
		add_splits(saving, child, number, focus);
		number += layout_panes(child).count;
	}
}

static void add_tab(struct layout_saving *saving, const struct tab *tab)
{
	int focus = 1;
	buffer_append_text(&saving->text, "new-tab");
	add_session(saving, tab->layout);
	if (tab->name) {
		add_word(saving, tab->name[0] == '-' ? "rename-tab -- " : "rename-tab ", tab->name);
		buffer_append_byte(&saving->text, '\n');
	}
	add_splits(saving, tab->layout, 1, &focus);
	struct pane_list panes = layout_panes(tab->layout);
	for (int i = 0; i < panes.count; i++)
		if (panes.ids[i] == tab->focus && i + 1 != focus)
			buffer_printf(&saving->text, "select-pane %d\n", i + 1);
	if (tab->zoomed)
		buffer_append_text(&saving->text, "zoom\n");
}

static void write_file(void *context, const struct work *work)
{
	struct layout_write *job = context;
	job->exists = access(job->path, F_OK) == 0;
	if ((job->exists && !job->may_replace) ||
	    project_file_write_layout(job->path, span_of(job->text), &job->error))
		job->error.kind = ERROR_NONE;
}

static void on_written(void *context, void *finished)
{
	struct command_run *run = context;
	const struct layout_write *job = finished;
	if (job->exists && !job->may_replace)
		run_confirm(run, &(struct confirm_spec){"Replace its layout?", job->path, "Replace",
		                                        .dangerous = true});
	else if (job->error.kind == ERROR_NONE)
		notice_show(run->app, TONE_GOOD, "Saved the layout to %s", job->path);
	run_done(run, job->error.kind == ERROR_NONE ? NULL : &job->error);
}

static void release_write(void *context)
{
	struct layout_write *job = context;
	free(job->path);
	free(job->text);
	free(job);
}

static void compose_and_write(struct layout_saving *saving)
{
	static const struct work_type type = {write_file, on_written, release_write};
	struct command_run *run = saving->run;
	app_settle(run->app);
	const struct workspace *workspace = app_workspace(run->app);
	for (size_t i = 0; i < workspace->tab_count; i++)
		add_tab(saving, &workspace->tabs[i]);
	if (workspace->current + 1 < workspace->tab_count)
		buffer_printf(&saving->text, "select-tab %zu\n", workspace->current + 1);
	if (saving->error.kind != ERROR_NONE) {
		run_done(run, &saving->error);
		return;
	}
	struct layout_write *job = xcalloc(1, sizeof(*job));
	*job = (struct layout_write){xstrdup(saving->path), buffer_take(&saving->text),
	                             run->confirmed};
	work_start(run->scope, &type, job, run);
}

/* Lists the jobs of each sandbox that has a pane, in turn, and then writes. */
static void on_listed(void *context, const struct error *error, const struct job *jobs,
                      size_t count)
{
	struct layout_saving *saving = context;
	struct command_run *run = saving->run;
	if (error) {
		run_done(run, error);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		job_list_add(&saving->jobs, &jobs[i]);
		strv_push(&saving->owners, saving->listed.items[saving->listed.count - 1]);
	}
	const struct workspace *workspace = app_workspace(run->app);
	for (size_t i = 0; i < workspace->pane_count; i++) {
		const struct job_ref *subject = &workspace->panes[i].view->subject;
		if (!subject->id[0] ||
		    strv_contains(&saving->listed, operand_for(saving, &subject->sandbox).text))
			continue;
		strv_push(&saving->listed, operand_for(saving, &subject->sandbox).text);
		client_list_jobs(app_client(run->app), run->scope, &subject->sandbox, on_listed,
		                 saving);
		return;
	}
	compose_and_write(saving);
}

static void release(void *context)
{
	struct layout_saving *saving = context;
	strv_finish(&saving->listed);
	strv_finish(&saving->owners);
	job_list_finish(&saving->jobs);
	buffer_finish(&saving->text);
}

/* Absolute. NULL while it is being asked for. */
static const char *choose_path(struct command_run *run)
{
	const char *project = app_options(run->app)->project;
	if (project && run->arguments.operand_count == 0)
		return run_format(run, "%s/" PROJECT_FILE_NAME, project);
	const char *given = run_ask(run, &(struct prompt_spec){"Save the layout", "To this file:"});
	if (!given)
		return NULL;
	char *absolute = path_absolute(run_local_path(run, given));
	const char *path = run_format(run, "%s", absolute);
	free(absolute);
	return path;
}

static void layout_save(struct command_run *run)
{
	const char *path = choose_path(run);
	if (!path)
		return;
	const struct tui_options *options = app_options(run->app);
	struct layout_saving *saving = scope_alloc(run->scope, sizeof(*saving));
	scope_on_destroy(run->scope, release, saving);
	saving->run = run;
	saving->path = path;
	if (text_equals(strrchr(path, '/') + 1, PROJECT_FILE_NAME))
		saving->project =
			options->project ? &options->project_sandbox : &run->subject.sandbox;
	run_wait(run, NULL);
	on_listed(saving, NULL, NULL, 0);
}

static const struct command commands[] = {
	{"save-layout", NULL, "Save the tabs and panes as a layout", layout_save, 0,
         NEEDS_WRITING | NEEDS_WORKSPACE, .operands = "[FILE]", .max_operands = 1},
};

static const struct command_table table = {"Arranging panes", commands, COUNT_OF(commands)};

const struct feature layouts_feature = {.tables = {&table}};
