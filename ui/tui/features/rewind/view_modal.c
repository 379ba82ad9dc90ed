#include "tui/features/rewind/view_modal.h"

#include "loop/scope.h"

static void destroy_scope(void *scope)
{
	scope_destroy(scope);
}

struct modal *view_modal_open(struct view *view, struct dialog *dialog, modal_accepted *accepted)
{
	struct modal *modal = modal_open(view->app, dialog, accepted);
	struct scope *tie = scope_create(view->scope);
	scope_on_destroy(tie, destroy_scope, modal->scope);
	scope_on_destroy(modal->scope, destroy_scope, tie);
	modal->context = view;
	return modal;
}
