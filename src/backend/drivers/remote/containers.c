/* Each container is a machine of its own, with its own command. None is ever made or stopped. */
#include <stdlib.h>
#include <string.h>

#include "backend/drivers/agent/driver.h"
#include "backend/drivers/remote/driver.h"
#include "backend/wire/api_error.h"
#include "base/text.h"
#include "loop/child.h"
#include "loop/loop.h"
#include "remote/near/link_command.h"

enum {
	/* The steps of one command share a listing. */
	LISTING_FRESH_MS = 1000,
	LISTING_TIMEOUT_MS = 30 * 1000,
	LISTING_SIZE_LIMIT = 4 * 1024 * 1024,
};

struct container {
	const char *name, *id;
};

/* A container that has been reached. Its connection is for the one of that name with this id. */
struct container_link {
	struct container container;
	struct remote_connection *connection;
	struct list link;
};

struct container_listing {
	struct scope *scope;     /* holds `items`; NULL before the first listing */
	struct container *items; /* sorted by name */
	size_t count;
	uint64_t taken_ms;
};

struct listing_step {
	struct call *call;
	struct scope *scope;
	void (*next)(struct call *call, operation *proceed);
	operation *proceed;
};

static struct container_listing *listing_of(const struct backend *backend)
{
	static const char owner;
	return backend_state(backend, &owner, sizeof(struct container_listing));
}

static struct list *links_of(const struct backend *backend)
{
	static const char owner;
	return backend_state_list(backend, &owner);
}

static int compare_containers(const void *left, const void *right)
{
	return strcmp(((const struct container *)left)->name,
	              ((const struct container *)right)->name);
}

/* Docker lists a container's further names after commas. */
static void keep_listing(struct backend *backend, struct span output)
{
	struct container_listing *listing = listing_of(backend);
	scope_destroy(listing->scope);
	struct scope *scope = scope_create(backend_scope(backend));
	char *text = xstrndup(output.data, output.length), *lines = NULL;
	scope_on_destroy(scope, free, text);
	struct buffer items = {0};
	for (char *line = strtok_r(text, "\n", &lines); line; line = strtok_r(NULL, "\n", &lines)) {
		const char *last_space = strrchr(line, ' ');
		line[strcspn(line, ", ")] = '\0';
		if (last_space && container_name_check(line, &(struct error){0}))
			buffer_append(&items, &(struct container){line, last_space + 1},
			              sizeof(struct container));
	}
	size_t count = items.length / sizeof(struct container);
	*listing = (struct container_listing){scope, (struct container *)buffer_take(&items), count,
	                                      loop_now(backend_loop(backend))};
	scope_on_destroy(scope, free, listing->items);
	qsort(listing->items, count, sizeof(*listing->items), compare_containers);
}

static void on_listed(void *context, const struct error *cause, const struct child_result *result)
{
	const struct listing_step step = *(struct listing_step *)context;
	struct call *call = step.call;
	const char *program = remote_endpoint_of(call->backend)->url.listing.items[0];
	struct error error;
	if (cause) {
		error = *cause;
		if (error.kind == ERROR_NOT_FOUND)
			command_explain_missing(program, &error);
	} else if (result->exit_code != 0) {
		error_set(&error, ERROR_NETWORK, "%s exited with %d", program, result->exit_code);
		command_explain_failure(program, result->errors, &error);
	} else {
		keep_listing(call->backend, result->output);
		scope_destroy(step.scope);
		step.next(call, step.proceed);
		return;
	}
	error_wrap(&error, "endpoint \"%s\"", backend_name(call->backend));
	call_end(call, &error);
}

static void on_listing_late(void *context)
{
	on_listed(context, &(struct error){ERROR_TIMEOUT, "it was not listed in time"}, NULL);
}

static void with_listing(struct call *call, void (*next)(struct call *call, operation *proceed),
                         operation *proceed)
{
	const struct container_listing *listing = listing_of(call->backend);
	if (listing->scope &&
	    loop_now(backend_loop(call->backend)) - listing->taken_ms < LISTING_FRESH_MS) {
		next(call, proceed);
		return;
	}
	struct scope *scope = scope_create(call->scope);
	struct listing_step *step = scope_alloc(scope, sizeof(*step));
	*step = (struct listing_step){call, scope, next, proceed};
	struct child_request request = {strv_items(&remote_endpoint_of(call->backend)->url.listing),
	                                .output_limit = LISTING_SIZE_LIMIT};
	loop_timer_start(loop_timer_create(scope, on_listing_late, step), LISTING_TIMEOUT_MS);
	child_run(scope, &request, on_listed, step);
}

/* If it is not running, the call has failed. */
static const struct container *require_container(struct call *call)
{
	const struct container_listing *listing = listing_of(call->backend);
	const struct container *found =
		bsearch(&(struct container){call->sandbox}, listing->items, listing->count,
	                sizeof(*listing->items), compare_containers);
	const char *noun = remote_endpoint_of(call->backend)->url.noun;
	if (!found && call->link)
		call_fail(call, ERROR_STOPPED,
		          "%s \"%s\" was stopped or restarted, and all that ran in it has ended",
		          noun, call->sandbox);
	else if (!found)
		call_fail_advising(call, ERROR_NOT_FOUND,
		                   "dunemux starts none: see those that run with dunemux ls",
		                   "there is no running %s \"%s\" on endpoint \"%s\"", noun,
		                   call->sandbox, backend_name(call->backend));
	return found;
}

static void return_list(struct call *call, operation *unused)
{
	const struct container_listing *listing = listing_of(call->backend);
	if (call_refuse_long_list(call, listing->count, LISTED_ITEMS_MAX, "containers"))
		return;
	struct sandbox *sandboxes = scope_alloc(call->scope, listing->count * sizeof(*sandboxes));
	for (size_t i = 0; i < listing->count; i++)
		sandboxes[i] = (struct sandbox){scope_strdup(call->scope, listing->items[i].name),
		                                SANDBOX_RUNNING};
	call_return_sandboxes(call, sandboxes, listing->count);
}

static void list(struct call *call)
{
	with_listing(call, return_list, NULL);
}

static void return_if_running(struct call *call, operation *unused)
{
	if (require_container(call))
		call_return_sandbox(call, &(struct sandbox){call->sandbox, SANDBOX_RUNNING});
}

static void find(struct call *call)
{
	with_listing(call, return_if_running, NULL);
}

static void succeed(struct call *call, operation *unused)
{
	call_end(call, NULL);
}

static void probe(struct call *call)
{
	with_listing(call, succeed, NULL);
}

static struct remote_connection *connection_to(struct backend *backend,
                                               const struct container *container)
{
	LIST_FOR_EACH (struct container_link, link, links_of(backend), link)
		if (text_equals(link->container.name, container->name) &&
		    text_equals(link->container.id, container->id))
			return link->connection;

	const struct remote_endpoint *endpoint = remote_endpoint_of(backend);
	struct scope *scope = backend_scope(backend);
	struct strv argv = {0};
	strv_extend(&argv, strv_items(&endpoint->url.run));
	strv_extend(&argv, (const char *[]){container->name, endpoint->url.after_name, NULL});
	struct remote_connection_options options = {backend_name(backend), strv_items(&argv),
	                                            container->id, endpoint->prompts};
	struct container_link *link = scope_alloc(scope, sizeof(*link));
	*link = (struct container_link){
		{scope_strdup(scope, container->name), scope_strdup(scope, container->id)},
		remote_connection_create(scope, &options)};
	list_append(links_of(backend), &link->link);
	strv_finish(&argv);
	return link->connection;
}

static void connect_through(struct call *call, struct remote_connection *connection,
                            operation *proceed)
{
	bool installs = call->wakes || call->starts_machine;
	remote_connect(call, (struct remote_route){connection, MACHINE_SANDBOX, installs}, proceed);
}

static void connect_if_running(struct call *call, operation *proceed)
{
	const struct container *container = require_container(call);
	if (container)
		connect_through(call, connection_to(call->backend, container), proceed);
}

static void reach(struct call *call, operation *proceed)
{
	LIST_FOR_EACH (struct container_link, link, links_of(call->backend), link) {
		if (remote_connection_is_active(link->connection) &&
		    text_equals(link->container.name, call->sandbox)) {
			connect_through(call, link->connection, proceed);
			return;
		}
	}
	with_listing(call, connect_if_running, proceed);
}

static const struct sandbox_operations sandbox_operations = {.list = list, .find = find};

const struct driver container_driver = {
	.kind = "containers",
	.capabilities = (AGENT_CAPABILITIES & ~CAN_LIST_CHEAPLY) | HAS_CONTAINERS,
	.init = remote_init,
	.probe = probe,
	.sandboxes = &sandbox_operations,
	AGENT_OPERATIONS,
	.reach = reach,
};
