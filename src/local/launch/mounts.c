#include "local/launch/mounts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/paths.h"
#include "local/buckets/attach.h"
#include "local/buckets/pending.h"
#include "local/launch/populate.h"
#include "local/launch/project.h"
#include "local/storage/run.h"
#include "local/system/path_set.h"
#include "local/system/remove_tree.h"

struct sandbox_buckets {
	const struct folder *folder;
	const struct sandbox_settings *settings;
	struct process agent; /* none if it is stopped */
	const struct work *work;
};

/* The same mount gets the same folder at each start, and so finds what is left to send. */
static bool open_rclone(const struct folder *folder, const char *text, struct rclone *rclone,
                        struct error *error)
{
	char *identity = xasprintf("%s %s", folder->path, text);
	char checksum[CHECKSUM_SIZE];
	digest_of(span_of(identity), checksum);
	char *path = xasprintf("%s/buckets/%.16s", folder->path, checksum);
	bool opened = rclone_init(rclone, path, error);
	free(path);
	free(identity);
	return opened;
}

/* A sandbox sees its project at two paths, and so a bucket in that. */
static void list_places(const struct sandbox_settings *settings, const char *path,
                        struct strv *places)
{
	const char *project = project_path(settings), *rest;
	strv_push(places, path);
	if (strcmp(project, SANDBOX_WORKSPACE) == 0)
		return;
	if ((rest = path_within(path, project)))
		strv_pushf(places, SANDBOX_WORKSPACE "%s", rest);
	else if ((rest = path_within(path, SANDBOX_WORKSPACE)))
		strv_pushf(places, "%s%s", project, rest);
}

static bool check_places(const struct sandbox_settings *settings, struct error *error)
{
	if (settings->mounts.count > BUCKET_MOUNT_LIMIT)
		return error_set(error, ERROR_LIMIT, "a sandbox can have at most %d buckets",
		                 BUCKET_MOUNT_LIMIT);
	const char *needed[] = {SANDBOX_WORKSPACE, SANDBOX_HOME, project_path(settings), "/tmp"};
	struct strv taken = {0};
	struct bucket_mount mount;
	bool fits = true;
	for (size_t i = 0; fits && i < settings->mounts.count; i++) {
		if (!(fits = bucket_mount_parse(settings->mounts.items[i], &mount, error)))
			break;
		const char *other = path_set_above(&taken, mount.path);
		other = other ? other : path_set_beneath(&taken, mount.path);
		for (size_t j = 0; j < COUNT_OF(needed); j++)
			other = path_within(needed[j], mount.path) ? needed[j] : other;
		if (other) {
			error_set(error, ERROR_CONFLICT, "a bucket at %s would overlap %s",
			          mount.path, other);
			fits = error_advise(error, "give it a folder of its own, such as /data");
		}
		list_places(settings, mount.path, &taken);
	}
	strv_finish(&taken);
	return fits;
}

/* Its folder goes too, unless something in it was not written. */
static bool retire(const struct rclone *rclone, const struct work *work, struct error *error)
{
	bool sent = pending_await(rclone, work, error);
	rclone_end(rclone);
	return sent && tree_remove(rclone->folder, error);
}

static bool add(const struct sandbox_buckets *sandbox, const char *text, struct error *error)
{
	struct bucket_mount mount;
	struct rclone rclone = {0};
	struct strv places = {0};
	struct error ignored;
	bool added = bucket_mount_parse(text, &mount, error) &&
	             open_rclone(sandbox->folder, text, &rclone, error) &&
	             rclone_start(&rclone, &mount, sandbox->work, error);
	if (added && sandbox->agent.pid)
		list_places(sandbox->settings, mount.path, &places);
	for (size_t i = 0; added && i < places.count; i++)
		if (!(added = attach_mount(sandbox->agent, rclone.mount_point, places.items[i],
		                           mount.read_only, error)) &&
		    i > 0)
			detach_mount(sandbox->agent, places.items[0], &ignored);
	if (rclone.mount_point && !(added && sandbox->agent.pid))
		retire(&rclone, sandbox->work, &ignored);
	strv_finish(&places);
	rclone_finish(&rclone);
	return added;
}

/* If that fails, it stays mounted. */
static bool take_away(const struct sandbox_buckets *sandbox, const char *text, struct error *error)
{
	struct bucket_mount mount;
	struct rclone rclone = {0};
	struct strv places = {0};
	size_t detached = 0;
	bool gone = bucket_mount_parse(text, &mount, error) &&
	            open_rclone(sandbox->folder, text, &rclone, error);
	if (gone && sandbox->agent.pid)
		list_places(sandbox->settings, mount.path, &places);
	while (detached < places.count &&
	       (gone = detach_mount(sandbox->agent, places.items[detached], error)))
		detached++;
	gone = gone && pending_await(&rclone, sandbox->work, error) &&
	       retire(&rclone, sandbox->work, error);
	while (!gone && detached-- > 0)
		attach_mount(sandbox->agent, rclone.mount_point, places.items[detached],
		             mount.read_only, &(struct error){0});
	strv_finish(&places);
	rclone_finish(&rclone);
	return gone;
}

bool buckets_start(const struct folder *folder, const struct sandbox_settings *settings,
                   struct process agent, const struct work *work, struct error *error)
{
	struct sandbox_buckets sandbox = {folder, settings, agent, work};
	bool started = check_places(settings, error);
	for (size_t i = 0; started && i < settings->mounts.count; i++)
		started = add(&sandbox, settings->mounts.items[i], error);
	return started;
}

typedef bool mount_step(const struct sandbox_buckets *sandbox, const char *text,
                        struct error *error);

/* Takes that step for each of `mounts` that `others` lacks, and notes it in `done`. */
static bool step_through(const struct sandbox_buckets *sandbox, mount_step *step,
                         const struct strv *mounts, const struct strv *others, struct strv *done,
                         struct error *error)
{
	for (size_t i = 0; i < mounts->count; i++) {
		if (strv_contains(others, mounts->items[i]))
			continue;
		if (!step(sandbox, mounts->items[i], error))
			return false;
		strv_push(done, mounts->items[i]);
	}
	return true;
}

bool buckets_check(const struct folder *folder, const struct sandbox_settings *before,
                   const struct sandbox_settings *after, const struct work *work,
                   struct error *error)
{
	struct sandbox_buckets sandbox = {folder, after, .work = work};
	struct strv tried = {0};
	bool usable = check_places(after, error) &&
	              step_through(&sandbox, add, &after->mounts, &before->mounts, &tried, error);
	strv_finish(&tried);
	return usable;
}

bool buckets_change(const struct folder *folder, const struct sandbox_settings *before,
                    const struct sandbox_settings *after, const struct work *work,
                    struct error *error)
{
	struct sandbox_run run;
	if (!check_places(after, error) || !run_read(folder, &run, error))
		return false;
	struct sandbox_buckets sandbox = {folder, after, .work = work};
	if (run.ready && process_alive(run.agent))
		sandbox.agent = run.agent;
	run_finish(&run);
	struct strv removed = {0}, added = {0};
	bool changed = step_through(&sandbox, take_away, &before->mounts, &after->mounts, &removed,
	                            error) &&
	               step_through(&sandbox, add, &after->mounts, &before->mounts, &added, error);
	for (size_t i = 0; !changed && i < added.count; i++)
		take_away(&sandbox, added.items[i], &(struct error){0});
	for (size_t i = 0; !changed && i < removed.count; i++)
		add(&sandbox, removed.items[i], &(struct error){0});
	strv_finish(&added);
	strv_finish(&removed);
	return changed;
}

bool buckets_stop(const struct folder *folder, const struct work *work, struct error *error)
{
	char *top = path_join(folder->path, "buckets");
	struct strv folders = {0};
	bool sent = true;
	path_list_entries(top, false, SETTING_LIST_LIMIT, &folders);
	for (size_t i = 0; i < folders.count; i++) {
		struct rclone rclone;
		sent &= rclone_init(&rclone, folders.items[i], error) &&
		        retire(&rclone, work, error);
		rclone_finish(&rclone);
	}
	rmdir(top);
	strv_finish(&folders);
	free(top);
	return sent;
}
