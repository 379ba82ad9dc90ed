#include "client/processes/tree.h"

#include "backend/inspect.h"
#include "client/core/announcements.h"
#include "client/core/client.h"
#include "client/core/refresher.h"
#include "client/processes/arrange.h"

struct process_tree {
	struct refresher refresher;
	struct change_listener listener;
	struct client *client;
	struct sandbox_ref sandbox;
	struct arrangement arrangement;
	void (*changed)(void *context);
	void *context;
};

static bool keeps_current(const struct process_tree *tree)
{
	return tree->refresher.backend && backend_can(tree->refresher.backend, CAN_LIST_CHEAPLY);
}

static void on_process_list(void *context, const struct error *error,
                            const struct process_list *process_list)
{
	struct process_tree *tree = context;
	if (process_list)
		arrangement_update(&tree->arrangement, process_list);
	else if (error->kind == ERROR_STOPPED)
		arrangement_finish(&tree->arrangement);
	refresher_answered(&tree->refresher, error);
	if (!keeps_current(tree) && !tree->refresher.stale)
		loop_timer_stop(tree->refresher.timer);
	tree->changed(tree->context);
}

static void ask(struct refresher *refresher)
{
	struct process_tree *tree = CONTAINER_OF(refresher, struct process_tree, refresher);
	refresher->backend =
		client_endpoint(tree->client, tree->sandbox.endpoint, &refresher->error);
	if (refresher->backend) {
		backend_list_processes(refresher->backend, refresher->scope, tree->sandbox.name,
		                       PROCESS_LIST_EVERYTHING, on_process_list, tree);
		return;
	}
	refresher->asking = false;
	refresher->loaded = true;
	tree->changed(tree->context);
}

static void on_sandbox_changed(struct change_listener *listener, const struct sandbox_ref *sandbox)
{
	struct process_tree *tree = CONTAINER_OF(listener, struct process_tree, listener);
	if (sandbox_ref_equals(sandbox, &tree->sandbox))
		process_tree_refresh(tree);
}

static void ignore_endpoints(struct change_listener *listener)
{
}

static void release(void *context)
{
	struct process_tree *tree = context;
	list_remove(&tree->listener.link);
	arrangement_finish(&tree->arrangement);
}

struct process_tree *process_tree_create(struct client *client, struct scope *scope,
                                         const struct sandbox_ref *sandbox,
                                         void (*changed)(void *context), void *context)
{
	struct process_tree *tree = scope_alloc(scope, sizeof(*tree));
	*tree = (struct process_tree){
		.listener = {.sandbox_changed = on_sandbox_changed,
	                     .endpoints_changed = ignore_endpoints},
		.client = client,
		.sandbox = *sandbox,
		.changed = changed,
		.context = context,
	};
	scope_on_destroy(scope, release, tree);
	client_listen(client, &tree->listener);
	refresher_init(&tree->refresher, scope, NULL, ask);
	return tree;
}

void process_tree_refresh(struct process_tree *tree)
{
	refresher_ask_again(&tree->refresher);
}

struct process_listing process_tree_read(const struct process_tree *tree)
{
	return (struct process_listing){
		.loaded = tree->refresher.loaded,
		.keeps_current = keeps_current(tree),
		.error = refresher_error(&tree->refresher),
		.rows = tree->arrangement.rows,
		.count = tree->arrangement.process_list.process_count,
	};
}
