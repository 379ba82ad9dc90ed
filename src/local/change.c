#include "local/change.h"

#include "local/launch/gateway.h"
#include "local/launch/gateway_setup.h"
#include "local/launch/mounts.h"
#include "local/lifecycle.h"
#include "local/limits/limits.h"
#include "local/report.h"
#include "local/storage/run.h"
#include "local/storage/settings.h"

static bool compose(const struct sandbox_settings *before, const struct settings_edit *edit,
                    struct sandbox_settings *after, struct error *error)
{
	struct settings_edit resolved = *edit;
	*after = sandbox_settings_clone(before);
	/* Without isolation this machine's network was no choice, so it goes with that. */
	if (after->no_isolation)
		after->network = SANDBOX_NETWORK_NONE;
	bool composed = settings_resolve(&edit->set, &resolved.set, error) &&
	                settings_edit_apply(&resolved, after, error);
	sandbox_settings_finish(&resolved.set);
	if (!composed)
		return false;
	if (edit->no_network && after->no_isolation) {
		error_set(error, ERROR_USAGE,
		          "a sandbox without isolation has this machine's network");
		return error_advise(error, "add --unset no-isolation");
	}
	settings_choose_network(after);
	if (!limits_check(after, error))
		return false;
	const struct setting *fixed = settings_find_change(before, after, SETTING_IS_FIXED);
	if (!fixed)
		return true;
	error_set(error, ERROR_CONFLICT, "--%s is fixed when a sandbox is created", fixed->name);
	return error_advise(error, "give it to a new sandbox");
}

/* Makes the new settings hold in a running sandbox, or else stops it if that is allowed. */
static bool apply_to_run(const struct folder *folder, const struct settings_edit *edit,
                         const struct sandbox_settings *after, const struct local_sandbox *sandbox,
                         const struct work *work, bool *stopped, struct error *error)
{
	struct sandbox_run run = {0};
	bool applied = run_read(folder, &run, error);
	bool needs_restart =
		settings_find_change(&sandbox->settings, after, SETTING_CHANGES_AT_START) ||
		gateway_needs_restart(&sandbox->settings, after, &run);
	if (applied && needs_restart && !edit->restart)
		applied = error_set(error, ERROR_BUSY, "sandbox \"%s\" must restart for that",
		                    folder->name);
	else if (applied && needs_restart)
		/* Sessions are not ended for a start that cannot succeed. */
		applied = *stopped =
			gateway_setup_check(after, error) &&
			buckets_check(folder, &sandbox->settings, after, work, error) &&
			run_end(folder, &run, error);
	else if (applied)
		applied = gateway_apply(folder, after, NULL, &run, error);
	run_finish(&run);
	return applied;
}

/* The gateway may have taken the new rules before a later step of the change failed. */
static void restore_rules(const struct folder *folder, const struct sandbox_settings *stored)
{
	struct sandbox_run run = {0};
	struct error ignored;
	if (run_read(folder, &run, &ignored) && process_alive(run.gateway))
		gateway_apply(folder, stored, NULL, &run, &ignored);
	run_finish(&run);
}

/* Keeps the notice. The error gains a context, so that no caller takes it for one to retry. */
static bool start_again(struct folder *folder, const struct work *work,
                        struct local_sandbox *sandbox, struct error *error)
{
	const char *notice = sandbox->notice;
	sandbox->notice = NULL;
	lifecycle_release(sandbox);
	bool started = lifecycle_start(folder, NULL, work, sandbox, error) ||
	               error_wrap(error, "the change was made, but the restart failed");
	sandbox->notice = notice;
	return started;
}

bool change_settings(struct folder *folder, const struct settings_edit *edit,
                     const struct work *work, struct local_sandbox *sandbox, struct error *error)
{
	struct sandbox_settings after = {0};
	bool stopped = false;
	bool composed = lifecycle_lock(folder, work, error) &&
	                lifecycle_inspect(folder, sandbox, error) && !sandbox->damaged &&
	                compose(&sandbox->settings, edit, &after, error);
	bool changed = composed &&
	               (!sandbox->running ||
	                apply_to_run(folder, edit, &after, sandbox, work, &stopped, error)) &&
	               buckets_change(folder, &sandbox->settings, &after, work, error) &&
	               settings_write(folder, &after, error);
	if (composed && !changed && !stopped)
		restore_rules(folder, &sandbox->settings);
	if (changed && edit->set.directory)
		sandbox->notice = report_on_directory(folder->name, &after);
	sandbox_settings_finish(&sandbox->settings);
	sandbox->settings = after;
	/* A change that failed after the stop has stored nothing, so this is the old sandbox. */
	if (stopped && !changed)
		start_again(folder, work, sandbox, &(struct error){0});
	return changed && (!stopped || start_again(folder, work, sandbox, error));
}
