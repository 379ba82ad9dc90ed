#include "backend/wire/stored_state.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/list.h"
#include "base/log.h"
#include "loop/work.h"

struct state_request {
	struct list link;
	struct scope *scope;  /* holds this, and has no parent */
	struct scope *caller; /* a child of the call's, which tells when that goes */
	struct call *call;
	atomic_bool abandoned;
	const struct state_file *file;
	state_edit_fn *edit;
	void *context;
	state_loaded *loaded;
	state_changed *changed;

	bool wants_lock, wants_save;
	int lock;
	json_t *root;
	struct error error;
};

/* Under way or waiting, oldest first. Only the loop's thread touches it. */
static struct list requests = {&requests, &requests};

static void start_reading(struct state_request *request);

static struct state_request *first_for(const struct state_file *file)
{
	LIST_FOR_EACH (struct state_request, request, &requests, link)
		if (request->file == file)
			return request;
	return NULL;
}

static void finish(void *context, void *job)
{
	struct state_request *request = job;
	list_remove(&request->link);
	struct state_request *next = first_for(request->file);
	if (next)
		start_reading(next);

	const struct error *error = request->error.kind == ERROR_NONE ? NULL : &request->error;
	struct call *call = request->abandoned ? NULL : request->call;
	if (error)
		log_debug("%s", error->cause);
	if (call)
		scope_destroy(request->caller);
	if (call && request->loaded)
		request->loaded(call, error, call_own_json(call, json_incref(request->root)));
	else if (call)
		request->changed(call, error);
	json_decref(request->root);
	scope_destroy(request->scope);
}

static void save_and_unlock(void *job, const struct work *work)
{
	struct state_request *request = job;
	if (request->wants_save)
		state_file_save(request->file, request->root, &request->error);
	if (request->lock >= 0)
		close(request->lock);
}

static void read_file(void *job, const struct work *work)
{
	struct state_request *request = job;
	struct error error;
	if (request->wants_lock &&
	    !state_file_lock(request->file, &request->abandoned, &request->lock, &request->error))
		return;
	request->root = state_file_read(request->file, &error);
	if (!request->root)
		request->error = error;
}

static bool edit_changes_root(struct state_request *request)
{
	if (!request->edit || !request->root || request->abandoned)
		return false;
	json_t *before = json_deep_copy(request->root);
	struct error error;
	bool edited = request->edit(request->context, request->root, &error);
	bool changed = edited && !json_equal(request->root, before);
	if (!edited)
		request->error = error;
	json_decref(before);
	return changed;
}

static void on_read(void *context, void *job)
{
	static const struct work_type saving = {save_and_unlock, finish};
	struct state_request *request = job;
	bool changed = edit_changes_root(request);
	if (request->wants_lock) {
		request->wants_save = changed;
		work_start(request->scope, &saving, request, NULL);
	} else if (changed) {
		json_decref(request->root);
		request->root = NULL;
		request->wants_lock = true;
		start_reading(request);
	} else {
		finish(NULL, request);
	}
}

static void start_reading(struct state_request *request)
{
	static const struct work_type reading = {read_file, on_read};
	work_start(request->scope, &reading, request, NULL);
}

static void abandon(void *request)
{
	((struct state_request *)request)->abandoned = true;
}

static void submit(struct scope *scope, const struct state_request *wanted)
{
	struct state_request *request = scope_alloc(scope, sizeof(*request));
	*request = *wanted;
	request->scope = scope;
	request->lock = -1;
	scope_detach(scope);
	if (request->call) {
		request->caller = scope_create(request->call->scope);
		scope_on_destroy(request->caller, abandon, request);
	}
	list_append(&requests, &request->link);
	if (first_for(request->file) == request)
		start_reading(request);
}

void stored_state_load(struct call *call, const struct state_file *file, state_loaded *next)
{
	submit(scope_create(call->scope),
	       &(struct state_request){.call = call, .file = file, .loaded = next});
}

void stored_state_change(struct call *call, const struct state_file *file, state_edit_fn *edit,
                         void *context, state_changed *next)
{
	submit(scope_create(call->scope), &(struct state_request){.call = call,
	                                                          .file = file,
	                                                          .edit = edit,
	                                                          .context = context,
	                                                          .changed = next});
}

void stored_state_change_later(struct scope *scope, const struct state_file *file,
                               state_edit_fn *edit, void *context)
{
	submit(scope, &(struct state_request){.file = file, .edit = edit, .context = context});
}
