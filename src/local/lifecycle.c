#include "local/lifecycle.h"

#include <stdlib.h>

#include "local/launch/launch.h"
#include "local/launch/mounts.h"
#include "local/report.h"
#include "local/snapshot_files.h"
#include "local/storage/run.h"
#include "local/storage/settings.h"

void lifecycle_release(struct local_sandbox *sandbox)
{
	free((char *)sandbox->name);
	free((char *)sandbox->socket_path);
	free((char *)sandbox->workspace);
	free((char *)sandbox->records);
	free((char *)sandbox->notice);
	json_decref(sandbox->report);
	sandbox_settings_finish(&sandbox->settings);
	*sandbox = (struct local_sandbox){0};
}

static bool not_found(const struct folder *folder, struct error *error)
{
	error_set(error, ERROR_NOT_FOUND, "there is no local sandbox \"%s\"", folder->name);
	return error_advise(error, "create it with: dunemux new %s@local", folder->name);
}

static void describe(struct local_sandbox *sandbox, const struct folder *folder,
                     const struct sandbox_run *run)
{
	sandbox->name = xstrdup(folder->name);
	sandbox->workspace = xstrdup(settings_workspace(&sandbox->settings, folder));
	sandbox->records = xstrdup(folder->records);
	sandbox->socket_path = run_address(run);
	sandbox->running = sandbox->socket_path != NULL;
}

bool lifecycle_inspect(const struct folder *folder, struct local_sandbox *sandbox,
                       struct error *error)
{
	struct sandbox_run run;
	bool sound =
		run_read(folder, &run, error) && settings_read(folder, &sandbox->settings, error);
	/* Asked last, so that one that was removed meanwhile is not taken for damaged. */
	bool exists = sound || folder_holds_sandbox(folder);
	if (exists)
		describe(sandbox, folder, &run);
	sandbox->damaged = exists && !sound;
	run_finish(&run);
	return exists || not_found(folder, error);
}

bool lifecycle_lock(struct folder *folder, const struct work *work, struct error *error)
{
	if (!folder_lock(folder, false, work, error))
		return error->kind == ERROR_NOT_FOUND ? not_found(folder, error) : false;
	return folder_holds_sandbox(folder) || not_found(folder, error);
}

bool lifecycle_check_directory(const struct folder *folder, const struct sandbox_settings *settings,
                               struct error *error)
{
	struct sandbox_run run;
	if (!settings->directory || !run_read(folder, &run, error))
		return !settings->directory;
	bool same = process_works_in(run.agent, settings->directory) || !process_alive(run.agent);
	run_finish(&run);
	if (same)
		return settings_check_directory(settings, error);
	error_set(error, ERROR_CONFLICT,
	          "%s was moved or replaced, and sandbox \"%s\" still has the old folder",
	          settings->directory, folder->name);
	return error_advise(
		error, "move it back; or, to use what is there now, first: dunemux stop %s@local",
		folder->name);
}

static bool ensure_running(const struct folder *folder, const struct work *work,
                           struct local_sandbox *sandbox, struct error *error)
{
	struct sandbox_run run;
	if (!run_read(folder, &run, error))
		return false;
	bool running = (run.ready && process_alive(run.agent)) ||
	               (run_end(folder, &run, error) &&
	                launch(folder, &sandbox->settings, work, &run, error));
	if (running)
		describe(sandbox, folder, &run);
	run_finish(&run);
	return running &&
	       (sandbox->running ||
	        error_set(error, ERROR_STOPPED, "sandbox \"%s\" ended at once", folder->name));
}

/* It takes the settings over. */
static bool create(const struct folder *folder, struct sandbox_settings *settings,
                   const struct work *work, struct local_sandbox *sandbox, struct error *error)
{
	sandbox->settings = *settings;
	*settings = (struct sandbox_settings){0};
	settings_choose_network(&sandbox->settings);
	sandbox->notice = report_on_directory(folder->name, &sandbox->settings);
	/* Before the settings, so that half a copy never passes for a sandbox. */
	const char *from = sandbox->settings.from;
	bool made = (from ? snapshot_files_restore(from, folder,
	                                           sandbox->settings.directory != NULL, work, error)
	                  : folder_empty(folder, error)) &&
	            settings_write(folder, &sandbox->settings, error);
	if (made)
		work_reach_milestone(work);
	if (made && ensure_running(folder, work, sandbox, error))
		return true;
	struct error ignored;
	folder_remove(folder, &ignored);
	return false;
}

static bool resume(const struct folder *folder, const struct sandbox_settings *wanted,
                   const struct work *work, struct local_sandbox *sandbox, struct error *error)
{
	return settings_read(folder, &sandbox->settings, error) &&
	       settings_check_match(folder->name, &sandbox->settings, wanted, error) &&
	       ensure_running(folder, work, sandbox, error);
}

/* Without the lock, which a snapshot may hold for a long time. */
static bool find_running(const struct folder *folder, struct local_sandbox *sandbox)
{
	struct error ignored;
	if (lifecycle_inspect(folder, sandbox, &ignored) && sandbox->running && !sandbox->damaged)
		return true;
	lifecycle_release(sandbox);
	return false;
}

bool lifecycle_start(struct folder *folder, const struct sandbox_settings *wanted,
                     const struct work *work, struct local_sandbox *sandbox, struct error *error)
{
	struct sandbox_settings resolved = {0};
	bool started;
	if (wanted && !settings_resolve(wanted, &resolved, error))
		started = false;
	else if (find_running(folder, sandbox))
		started =
			settings_check_match(folder->name, &sandbox->settings, &resolved, error) &&
			(!resolved.directory ||
		         lifecycle_check_directory(folder, &resolved, error));
	else
		started = (wanted ? folder_lock(folder, true, work, error)
		                  : lifecycle_lock(folder, work, error)) &&
		          (folder_holds_sandbox(folder)
		                   ? resume(folder, &resolved, work, sandbox, error)
		                   : create(folder, &resolved, work, sandbox, error));
	sandbox_settings_finish(&resolved);
	return started;
}

bool lifecycle_stop(struct folder *folder, const struct work *work, struct error *error)
{
	struct sandbox_run run = {0};
	if (!lifecycle_lock(folder, work, error) || !run_read(folder, &run, error))
		return false;
	/* A process that waits for a bucket cannot end before that is unmounted. */
	bool ended = run_end(folder, &run, error), sent = buckets_stop(folder, work, error);
	bool stopped = (ended || run_end(folder, &run, error)) && sent;
	run_finish(&run);
	return stopped;
}

bool lifecycle_remove(struct folder *folder, const struct work *work, struct error *error)
{
	return lifecycle_stop(folder, work, error) && folder_remove(folder, error);
}
