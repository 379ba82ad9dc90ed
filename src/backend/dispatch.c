#include "backend/dispatch.h"

#include <stdlib.h>
#include <string.h>

#include "backend/unlisted.h"
#include "base/text.h"
#include "loop/loop.h"

struct dispatched_call {
	struct call call;
	struct call_listener listener;
	call_runner *runner;
	const void *arguments;
	struct error *failure; /* of a call that was refused */
	struct list waiting;
};

static struct dispatched_call *dispatched(struct call *call)
{
	return CONTAINER_OF(call, struct dispatched_call, call);
}

static void stop_waiting(void *context)
{
	list_remove(&dispatched(context)->waiting);
}

struct call *call_create(struct backend *backend, struct scope *scope, const char *sandbox,
                         struct call_listener listener)
{
	struct scope *own = scope_create(scope);
	struct dispatched_call *self = scope_alloc(own, sizeof(*self));
	self->call.backend = backend;
	self->call.scope = own;
	self->call.sandbox = scope_strdup(own, sandbox);
	self->listener = listener;
	scope_on_destroy(own, stop_waiting, &self->call);
	return &self->call;
}

struct call *call_begin(struct backend *backend, struct scope *scope, const char *sandbox,
                        backend_done *done, void *context)
{
	return call_create(backend, scope, sandbox,
	                   (struct call_listener){.plain = done, .context = context});
}

const char *const *call_copy_strings(struct call *call, const char *const *items)
{
	size_t count = 0;
	while (items && items[count])
		count++;
	const char **copy = scope_alloc(call->scope, (count + 1) * sizeof(*copy));
	for (size_t i = 0; i < count; i++)
		copy[i] = scope_strdup(call->scope, items[i]);
	return copy;
}

void *call_keep(struct call *call, const void *value, size_t size)
{
	return memcpy(scope_alloc(call->scope, size), value, size);
}

static void release_json(void *json)
{
	json_decref(json);
}

json_t *call_own_json(struct call *call, json_t *json)
{
	scope_on_destroy(call->scope, release_json, json);
	return json;
}

const char *call_printable(struct call *call, const char *text)
{
	char *printable = text ? text_printable(text) : NULL;
	scope_on_destroy(call->scope, free, printable);
	return printable;
}

void job_address_copy(struct scope *scope, struct job_address *copy, const struct job_address *job)
{
	copy->sandbox = scope_strdup(scope, job->sandbox);
	copy->kind = job->kind;
	copy->id = scope_strdup(scope, job->id);
}

void call_end(struct call *call, const struct error *error)
{
	const struct call_listener *to = &dispatched(call)->listener;
	if (error && call->only_looks && call->backend->on_presumed_failure)
		call->backend->on_presumed_failure(call);
	scope_detach(call->scope);
	if (to->plain)
		to->plain(to->context, error);
	else if (to->sandbox)
		to->sandbox(to->context, error, NULL);
	else if (to->sandboxes)
		to->sandboxes(to->context, error, NULL, 0);
	else if (to->snapshots)
		to->snapshots(to->context, error, NULL, 0);
	else if (to->tokens)
		to->tokens(to->context, error, NULL, 0);
	else if (to->traffic)
		to->traffic(to->context, error, NULL, 0);
	else if (to->job)
		to->job(to->context, error, NULL);
	else if (to->jobs) /* a stopped sandbox has none, which is no failure */
		to->jobs(to->context, error && error->kind == ERROR_STOPPED ? NULL : error, NULL,
		         0);
	else if (to->process_list)
		to->process_list(to->context, error, NULL);
	else if (to->exposures)
		to->exposures(to->context, error, NULL, 0);
	else if (to->file)
		to->file(to->context, error, NULL);
	else if (to->tree)
		to->tree(to->context, error, NULL);
	else
		to->files(to->context, error, NULL, 0);
	scope_destroy(call->scope);
}

void call_fail_advising(struct call *call, enum error_kind kind, const char *next_step,
                        const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *cause = xvasprintf(format, arguments);
	va_end(arguments);
	struct error error;
	error_set(&error, kind, "%s", cause);
	free(cause);
	if (next_step)
		error_advise(&error, "%s", next_step);
	call_end(call, &error);
}

/* The callback may destroy the caller's scope, so the call leaves that first. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names */
#define DEFINE_RETURN(callback, parameters, ...) \
	void call_return_##callback parameters \
	{ \
		const struct call_listener *to = &dispatched(call)->listener; \
		scope_detach(call->scope); \
		to->callback(to->context, NULL, __VA_ARGS__); \
		scope_destroy(call->scope); \
	}
#define DEFINE_RETURN_ONE(callback, tag) \
	DEFINE_RETURN(callback, (struct call * call, const struct tag *callback), callback)
#define DEFINE_RETURN_LIST(callback, tag) \
	DEFINE_RETURN(callback, (struct call * call, const struct tag *callback, size_t count), \
	              callback, count)

/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_RETURN_ONE(sandbox, sandbox)
DEFINE_RETURN_LIST(sandboxes, sandbox)
DEFINE_RETURN_LIST(snapshots, snapshot)
DEFINE_RETURN_LIST(tokens, token)
DEFINE_RETURN_LIST(traffic, traffic)
DEFINE_RETURN_ONE(job, job)
DEFINE_RETURN_ONE(process_list, process_list)
DEFINE_RETURN_LIST(exposures, exposure)
DEFINE_RETURN_ONE(file, entry)
DEFINE_RETURN_LIST(files, entry)
DEFINE_RETURN(tree, (struct call * call, struct manifest *tree), tree)

void call_return_jobs(struct call *call, const struct job *jobs, size_t count)
{
	const struct call_listener *to = &dispatched(call)->listener;
	struct job *listed = scope_alloc(call->scope, (count + 1) * sizeof(*listed));
	size_t kept = 0;
	for (size_t i = 0; i < count; i++)
		if (jobs[i].kind != JOB_PROCESS || jobs[i].command.count < 4 ||
		    !text_equals(jobs[i].command.items[3], UNLISTED_PROCESS_NAME))
			listed[kept++] = jobs[i];
	scope_detach(call->scope);
	to->jobs(to->context, NULL, listed, kept);
	scope_destroy(call->scope);
}

void call_report_progress(struct call *call, uint64_t sent)
{
	const struct call_listener *to = &dispatched(call)->listener;
	if (to->progress)
		to->progress(to->context, sent);
}

void call_report_made(struct call *call, const struct sandbox_settings *settings)
{
	const struct call_listener *to = &dispatched(call)->listener;
	if (to->made)
		to->made(to->context, settings);
}

void call_deliver_data(struct call *call, struct span bytes)
{
	const struct call_listener *to = &dispatched(call)->listener;
	to->data(to->context, bytes);
}

void call_return_data(struct call *call, struct span bytes)
{
	struct scope_guard guard;
	scope_guard_begin(&guard, call->scope);
	call_deliver_data(call, bytes);
	if (scope_guard_end(&guard))
		call_end(call, NULL);
}

static void deliver_failure(void *context)
{
	call_end(context, dispatched(context)->failure);
}

void call_refuse(struct call *call, const struct error *error)
{
	struct dispatched_call *self = dispatched(call);
	self->failure = scope_alloc(call->scope, sizeof(*self->failure));
	*self->failure = *error;
	loop_defer(call->scope, deliver_failure, call);
}

const char *call_operand(const struct call *call)
{
	struct error ignored;
	if (!endpoint_name_check(call->backend->name, &ignored))
		return call->sandbox;
	char *operand = xasprintf("%s%s%s", call->sandbox, endpoint_separator(call->sandbox),
	                          call->backend->name);
	scope_on_destroy(call->scope, free, operand);
	return operand;
}

void call_fail_lacking(struct call *call, const char *table)
{
	/* A %s stands for the sandbox. */
	static const struct {
		const char *table, *lack, *next_step;
	} texts[] = {
		{"snapshots", "has no snapshots",
	         "keep a copy here instead: dunemux backup SANDBOX FILE"},
		{"network", "does not count its sandboxes' connections", "local sandboxes do"},
		{"tokens", "has no tokens", "they need the dunemux Worker: choose one with -e"},
		{"sandboxes", "cannot stop or remove a sandbox",
	         "end a session in it with: dunemux kill %s/NAME"},
		{"exposures", "cannot give a port a URL",
	         "reach it from this machine with: dunemux forward %s PORT"},
	};
	struct error error;
	error_set(&error, ERROR_UNSUPPORTED, "endpoint \"%s\" (%s) cannot do that",
	          call->backend->name, call->backend->driver->kind);
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		if (!text_equals(table, texts[i].table))
			continue;
		error_set(&error, ERROR_UNSUPPORTED, "endpoint \"%s\" %s", call->backend->name,
		          texts[i].lack);
		error_advise(&error, texts[i].next_step, call->sandbox ? call_operand(call) : "");
	}
	call_end(call, &error);
}

static void proceed(struct call *call)
{
	dispatched(call)->runner(call, dispatched(call)->arguments);
}

static void run(void *context)
{
	struct call *call = context;
	if (call->inside && call->backend->driver->reach)
		call->backend->driver->reach(call, proceed);
	else
		proceed(call);
}

void backend_presume(struct backend *backend, const struct driver *driver, operation *on_failure)
{
	backend_become(backend, driver);
	backend->identified = false;
	backend->on_presumed_failure = on_failure;
	LIST_FOR_EACH (struct dispatched_call, self, &backend->waiting, waiting) {
		if (self->call.only_looks) {
			list_remove(&self->waiting);
			loop_defer(self->call.scope, run, &self->call);
		}
	}
}

static void on_identified(void *context, const struct error *error)
{
	struct backend *backend = context;
	backend->identifying = false;
	backend->on_presumed_failure = NULL;
	for (struct list *link; (link = list_pop(&backend->waiting));) {
		struct call *call = &CONTAINER_OF(link, struct dispatched_call, waiting)->call;
		if (error)
			call_refuse(call, error);
		else
			loop_defer(call->scope, run, call);
	}
}

static void identify(void *context)
{
	struct backend *backend = context;
	backend->identify(call_begin(backend, backend->scope, NULL, on_identified, backend));
}

static bool check_sandbox(const struct call *call, struct error *error)
{
	const struct backend *backend = call->backend;
	if (!text_equals(call->sandbox, MACHINE_SANDBOX))
		return backend_can(backend, HAS_CONTAINERS)
		               ? container_name_check(call->sandbox, error)
		               : sandbox_name_check(call->sandbox, error);
	if (backend_can(backend, HAS_MACHINE))
		return true;
	error_set(error, ERROR_USAGE, "endpoint \"%s\" is not one machine", backend->name);
	return error_advise(error, "put a sandbox's name before the @");
}

void call_start(struct call *call, call_runner *runner, const void *arguments)
{
	struct backend *backend = call->backend;
	struct error error;
	if (call->sandbox && !check_sandbox(call, &error)) {
		call_refuse(call, &error);
		return;
	}
	dispatched(call)->runner = runner;
	dispatched(call)->arguments = arguments;
	if (backend->identified || (backend->on_presumed_failure && call->only_looks)) {
		loop_defer(call->scope, run, call);
		return;
	}
	list_append(&backend->waiting, &dispatched(call)->waiting);
	if (!backend->identifying) {
		backend->identifying = true;
		loop_defer(backend->scope, identify, backend);
	}
}
