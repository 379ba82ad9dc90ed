#include "tui/shell/layout_file.h"

#include "base/text.h"
#include "tui/core/run.h"

static bool check_confined(const struct chain_step *step, struct error *error)
{
	static const char *const leading_out[] = {"sandbox", "target"};
	const struct command *command = step->arguments.command;
	if (!(command->needs & FITS_PROJECTS)) {
		error_set(error, ERROR_USAGE, "%s: a project's layout may not use %s", step->place,
		          command->name);
		return error_advise(error, "it may open and arrange panes, and type into them");
	}
	for (size_t i = 0; i < COUNT_OF(leading_out); i++) {
		if (!arguments_has(&step->arguments, leading_out[i]))
			continue;
		error_set(error, ERROR_USAGE, "%s: a project's layout may not use --%s",
		          step->place, leading_out[i]);
		return error_advise(error, "its commands run in the project's own sandbox");
	}
	return true;
}

static bool add_lines(const struct project_file *file, const struct command *const *table,
                      struct chain *chain, struct error *error)
{
	for (size_t i = 0; i < file->layout.count; i++)
		if (!chain_add(chain, table, span_of(file->layout.items[i]), file->places.items[i],
		               error))
			return false;
	return true;
}

bool layout_compile(const struct project_file *file, const struct command *const *table,
                    bool confined, struct chain *chain, struct error *error)
{
	bool valid = add_lines(file, table, chain, error);
	if (valid && chain->count > 0 && !text_equals(chain->steps[0].words.items[0], "new-tab")) {
		chain_finish(chain);
		valid = chain_add(chain, table, span_of("new-tab"), file->places.items[0], error) &&
		        add_lines(file, table, chain, error);
	}
	for (size_t i = 0; valid && confined && i < chain->count; i++)
		valid = check_confined(&chain->steps[i], error);
	return valid;
}

static void release(void *context)
{
	struct run_origin *origin = context;
	strv_finish(&origin->names);
	strv_finish(&origin->started);
}

void layout_bring_up(struct app *app)
{
	const struct tui_options *options = app_options(app);
	struct run_origin *origin = scope_alloc(app_scope(app), sizeof(*origin));
	scope_on_destroy(app_scope(app), release, origin);
	origin->home = options->start;
	origin->confined = options->layout_is_confined;
	for (size_t i = 0; i < options->layout->count; i++)
		arguments_values(&options->layout->steps[i].arguments, "name", &origin->names);
	struct workspace *workspace = app_workspace(app);
	for (size_t i = 0; i < workspace->pane_count; i++)
		view_close(workspace->panes[i].view);
	app_changed(app);
	run_chain(app, options->layout, origin);
}
