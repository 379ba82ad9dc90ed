#include "client/changes/states.h"

#include <limits.h>

#include "base/clock.h"
#include "client/changes/store/trees.h"

enum {
	MOST_CHECKPOINTS = 200,
	BUDGET_BYTES = 1024 * 1024 * 1024,
};

static json_t *stored_list(const struct store *store)
{
	return json_object_get(store->record, "checkpoints");
}

struct checkpoint states_describe(const json_t *stored)
{
	struct checkpoint checkpoint = {
		(unsigned)json_get_integer(stored, "number", 0, INT_MAX, 0),
		(uint64_t)json_get_integer(stored, "created", 0, INT64_MAX, 0)};
	json_get_printable(stored, "session", checkpoint.session, REF_NAME_SIZE);
	json_get_printable(stored, "sessionId", checkpoint.session_id, REF_NAME_SIZE);
	return checkpoint;
}

bool states_find(const struct store *store, unsigned number, struct copy_state *state,
                 struct error *error)
{
	for (size_t i = 0; i < json_array_size(stored_list(store)); i++) {
		const json_t *stored = json_array_get(stored_list(store), i);
		*state = (struct copy_state){record_id(stored, "files"), record_id(stored, "base")};
		if (states_describe(stored).number == number && state->files.hex[0] &&
		    state->base.hex[0])
			return true;
	}
	error_set(error, ERROR_NOT_FOUND, "there is no checkpoint %u", number);
	return error_advise(error, "list them with: dunemux checkpoint ls SANDBOX");
}

bool states_end_with(const struct store *store, const struct object_id *files)
{
	size_t count = json_array_size(stored_list(store));
	struct object_id last =
		count > 0 ? record_id(json_array_get(stored_list(store), count - 1), "files")
			  : record_id(store->record, "base");
	return object_id_equals(&last, files);
}

/* What one checkpoint costs is known only once it has gone, so they go a quarter at a time. */
bool states_keep_to_budget(struct copy_job *job, struct error *error)
{
	json_t *list = stored_list(&job->store);
	for (size_t dropped = 0;
	     store_measure(&job->store).bytes > BUDGET_BYTES && json_array_size(list) > 2;
	     dropped = (json_array_size(list) + 3) / 4) {
		for (size_t i = 0; i < dropped; i++)
			json_array_remove(list, 0);
		if (!store_save(&job->store, error) || !copy_job_compact(job, error))
			return false;
	}
	return true;
}

bool states_add(struct copy_job *job, struct checkpoint *checkpoint, struct error *error)
{
	json_t *record = job->store.record;
	if (!json_is_array(stored_list(&job->store)))
		json_object_set_new(record, "checkpoints", json_array());
	json_t *list = stored_list(&job->store);
	checkpoint->number =
		states_describe(json_array_get(list, json_array_size(list) - 1)).number + 1;
	checkpoint->created_ms = clock_wall_ms();
	json_array_append_new(list, json_pack("{sI sI so so ss ss}", "number",
	                                      (json_int_t)checkpoint->number, "created",
	                                      (json_int_t)checkpoint->created_ms, "session",
	                                      json_lossy_string(checkpoint->session), "sessionId",
	                                      json_lossy_string(checkpoint->session_id), "files",
	                                      job->sandbox.listing.tree.hex, "base",
	                                      record_id(record, "base").hex));
	if (json_array_size(list) > MOST_CHECKPOINTS)
		json_array_remove(list, 0);
	return store_save(&job->store, error);
}

bool states_add_if_new(struct copy_job *job, struct error *error)
{
	return states_end_with(&job->store, &job->sandbox.listing.tree) ||
	       states_add(job, &(struct checkpoint){0}, error);
}

bool states_restore(struct copy_job *job, const struct copy_state *state, struct error *error)
{
	struct copy_side *side = &job->sandbox;
	struct file_changes changes = {0};
	struct strv obstacles = {0};
	bool restored = trees_compare(&job->store.git, &side->listing.tree, &state->files,
	                              COMPARE_PATHS, &changes, error);
	side_find_obstacles(side, &changes, &obstacles);
	if (obstacles.count > 0) {
		restored = error_set(error, ERROR_CONFLICT,
		                     "something that is ignored or unreadable is in the way of %s",
		                     obstacles.items[0]);
		error_advise(error, "move that away in the sandbox, and restore again");
	}
	/* With today's base, what `sync` has brought since would look deleted by the sandbox. */
	record_set_id(job->store.record, "base", &state->base);
	json_object_del(job->store.record, "unfinishedMerge");
	restored = restored && store_save(&job->store, error) &&
	           side_write(side, NULL, &changes, error) && copy_job_settle(side, error);
	strv_finish(&obstacles);
	file_changes_finish(&changes);
	return restored;
}
