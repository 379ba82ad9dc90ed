#include "tui/core/errand.h"

#include <stdlib.h>

#include "loop/scope.h"
#include "tui/core/app.h"

struct errand *errand_begin(struct app *app, const struct job_ref *subject)
{
	struct scope *scope = scope_create(app->scope);
	struct errand *errand = scope_alloc(scope, sizeof(*errand));
	*errand = (struct errand){app, scope, *subject, "Done"};
	return errand;
}

void errand_on_success(struct errand *errand, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	errand->success = scope_strdup(errand->scope, text);
	free(text);
}

void errand_done(void *context, const struct error *error)
{
	struct errand *errand = context;
	if (error)
		notice_error(errand->app, error);
	else
		notice_show(errand->app, TONE_GOOD, "%s", errand->success);
	if (!error && errand->closes_panes)
		workspace_close_all(&errand->app->workspace, &errand->subject);
	scope_destroy(errand->scope);
}
