#include <stdio.h>
#include <string.h>

#include "client/inventory/inventory.h"
#include "client/manage/ending.h"
#include "client/manage/lifetime.h"
#include "client/manage/manage.h"
#include "client/start/start.h"
#include "world.h"

struct outcome {
	int calls;
	struct error error;
	struct job_ref job;
	char text[512]; /* the names that matched, or the loss */
	char progress[128], warning[128];
	struct data_loss loss;
};

static bool record(struct outcome *outcome, const struct error *error)
{
	outcome->calls++;
	if (error)
		outcome->error = *error;
	return !error;
}

static void on_done(void *context, const struct error *error)
{
	record(context, error);
}

static void on_job(void *context, const struct error *error, const struct job_ref *ref,
                   const struct job *job)
{
	if (record(context, error))
		((struct outcome *)context)->job = *ref;
}

static void on_pattern(void *context, const struct error *error, const struct sandbox_ref *refs,
                       const struct sandbox *sandboxes, size_t count)
{
	struct outcome *outcome = context;
	record(outcome, error);
	for (size_t i = 0, used = 0; i < count; i++)
		used += (size_t)snprintf(outcome->text + used, sizeof(outcome->text) - used,
		                         "%s@%s ", sandboxes[i].name, refs[i].endpoint);
}

static void on_loss(void *context, const struct error *error, const struct data_loss *loss)
{
	if (record(context, error))
		((struct outcome *)context)->loss = *loss;
}

static void on_progress(void *context, const char *step)
{
	struct outcome *outcome = context;
	snprintf(outcome->progress, sizeof(outcome->progress), "%s", step);
}

static void on_warning(void *context, const char *text)
{
	struct outcome *outcome = context;
	snprintf(outcome->warning, sizeof(outcome->warning), "%s", text);
}

static struct target parse(const char *text)
{
	struct target target;
	struct error error;
	assert_true(target_parse(text, TARGET_WITH_NAME | TARGET_WITH_PATTERN, &target, &error));
	return target;
}

static struct outcome settle(struct world *world, struct outcome *outcome)
{
	assert_int_equal(outcome->calls, 0);
	loop_settle(world->loop);
	assert_int_equal(outcome->calls, 1);
	return *outcome;
}

static struct outcome resolve_job(struct world *world, const char *text)
{
	struct outcome outcome = {0};
	struct target target = parse(text);
	client_resolve_job(world->client, world->scope, &target, on_job, &outcome);
	return settle(world, &outcome);
}

static struct outcome resolve_pattern(struct world *world, const char *text)
{
	struct outcome outcome = {0};
	struct target target = parse(text);
	client_resolve_pattern(world->client, world->scope, &target, on_pattern, &outcome);
	return settle(world, &outcome);
}

static struct outcome choose(struct world *world, const char *text, bool may_start)
{
	struct outcome outcome = {0};
	struct target target = parse(text);
	struct start_request shell = {.create = true};
	client_choose_session(world->client, world->scope, &target, may_start ? &shell : NULL,
	                      on_job, &outcome);
	return settle(world, &outcome);
}

static struct outcome start(struct world *world, struct start_request request)
{
	struct outcome outcome = {0};
	request.progress = on_progress;
	request.warn = on_warning;
	client_start(world->client, world->scope, &request, on_job, &outcome);
	return settle(world, &outcome);
}

static struct outcome assess(struct world *world, const char *endpoint, enum sandbox_action action)
{
	struct outcome outcome = {0};
	struct sandbox_ref web = sandbox_ref_make(endpoint, "web");
	client_assess_data_loss(world->client, world->scope, &web, action, on_loss, &outcome);
	return settle(world, &outcome);
}

TEST(a_job_is_found_by_name_id_or_the_start_of_its_id)
{
	struct world *world = *state;
	fake_add_job(world->local, "web", JOB_SESSION, "shell");
	struct fake_job *build = fake_add_job(world->local, "web", JOB_PROCESS, "build");

	assert_string_equal(resolve_job(world, "web/build").job.id, build->job.id);
	assert_string_equal(resolve_job(world, "web@local/00000002-fake").job.id, build->job.id);
	assert_int_equal(resolve_job(world, "web/00000002").job.kind, JOB_PROCESS);
	assert_int_equal(resolve_job(world, "web/0000000").error.kind, ERROR_NOT_FOUND);
}

TEST(the_start_of_several_ids_is_refused)
{
	struct world *world = *state;
	fake_add_job(world->local, "web", JOB_SESSION, "one");
	struct job *twin = &fake_add_job(world->local, "web", JOB_SESSION, "two")->job;
	snprintf(twin->id, sizeof(twin->id), "00000001-twin");
	assert_int_equal(resolve_job(world, "web/00000001").error.kind, ERROR_USAGE);
}

TEST(of_namesakes_the_running_one_is_meant)
{
	struct world *world = *state;
	struct fake_job *running = fake_add_job(world->local, "web", JOB_SESSION, "build");
	fake_exit(fake_add_job(world->local, "web", JOB_PROCESS, "build"), 1);
	assert_string_equal(resolve_job(world, "web/build").job.id, running->job.id);
}

TEST(without_a_name_there_must_be_exactly_one)
{
	struct world *world = *state;
	struct fake_job *first = fake_add_job(world->local, "web", JOB_SESSION, "first");
	assert_string_equal(resolve_job(world, "web").job.id, first->job.id);

	struct fake_job *second = fake_add_job(world->local, "web", JOB_SESSION, "second");
	struct outcome outcome = resolve_job(world, "web");
	assert_int_equal(outcome.error.kind, ERROR_USAGE);
	assert_contains(outcome.error.cause, "first, second");

	fake_exit(first, 0);
	assert_string_equal(resolve_job(world, "web").job.id, second->job.id);
}

TEST(a_slip_gets_a_suggestion_and_creates_nothing)
{
	struct world *world = *state;
	fake_add_job(world->bridge, "website", JOB_SESSION, "build");

	assert_contains(resolve_job(world, "website@prod/biuld").error.next_step,
	                "website@prod/build");
	assert_contains(resolve_job(world, "webstie@prod/build").error.next_step, "website@prod");
	assert_contains(resolve_job(world, "website@prdo").error.next_step, "\"prod\"");
	assert_contains(choose(world, "webstie@prod", true).error.next_step, "website@prod");
	assert_contains(resolve_pattern(world, "other").error.next_step, "dunemux new other@local");
	assert_int_equal(list_count(&world->bridge->sandboxes), 1);
	assert_int_equal(list_count(&world->local->sandboxes), 0);
}

TEST(looking_for_a_job_in_a_stopped_sandbox_says_so_and_wakes_nothing)
{
	struct world *world = *state;
	fake_add_sandbox(world->local, "web", SANDBOX_STOPPED);
	assert_contains(resolve_job(world, "web/1").error.next_step, "stopped");
	assert_int_equal(choose(world, "web", false).error.kind, ERROR_NOT_FOUND);
	assert_int_equal(world->local->starts, 0);
}

TEST(a_pattern_matches_on_one_endpoint_and_must_match)
{
	struct world *world = *state;
	fake_add_sandbox(world->local, "class-2", SANDBOX_STOPPED);
	fake_add_sandbox(world->local, "class-1", SANDBOX_RUNNING);
	fake_add_sandbox(world->local, "web", SANDBOX_RUNNING);
	fake_add_sandbox(world->bridge, "class-3", SANDBOX_RUNNING);

	assert_string_equal(resolve_pattern(world, "class-*").text, "class-1@local class-2@local ");
	assert_string_equal(resolve_pattern(world, "*@prod").text, "class-3@prod ");
	assert_string_equal(resolve_pattern(world, "web").text, "web@local ");
	assert_int_equal(resolve_pattern(world, "db-*").error.kind, ERROR_NOT_FOUND);
}

TEST(the_chosen_endpoint_serves_targets_that_name_none)
{
	struct world *world = *state;
	struct error error;
	fake_add_sandbox(world->bridge, "web", SANDBOX_RUNNING);
	assert_true(client_choose_endpoint(world->client, "prod", &error));
	assert_string_equal(resolve_pattern(world, "web").text, "web@prod ");

	struct sandbox_ref local = sandbox_ref_make("local", "web");
	struct sandbox_ref remote = sandbox_ref_make("prod", "web");
	assert_string_equal(sandbox_ref_format(world->client, &local, "1").text, "web@local/1");
	assert_string_equal(sandbox_ref_format(world->client, &remote, NULL).text, "web");
}

TEST(attach_takes_the_newest_running_session_or_starts_a_shell)
{
	struct world *world = *state;
	struct fake_job *old = fake_add_job(world->local, "web", JOB_SESSION, "old");
	struct fake_job *newer = fake_add_job(world->local, "web", JOB_SESSION, "newer");
	fake_add_job(world->local, "web", JOB_PROCESS, "server");
	assert_string_equal(choose(world, "web", true).job.id, newer->job.id);
	fake_exit(newer, 0);
	assert_string_equal(choose(world, "web", true).job.id, old->job.id);

	fake_exit(old, 0);
	struct outcome outcome = choose(world, "web", true);
	assert_string_equal(outcome.job.id, fake_find_job(world->local, "web", "1")->job.id);
}

TEST(only_create_makes_a_sandbox)
{
	struct world *world = *state;
	struct start_request request = {.sandbox = sandbox_ref_make(NULL, "web")};
	assert_int_equal(start(world, request).error.kind, ERROR_NOT_FOUND);
	assert_null(fake_find_sandbox(world->local, "web"));

	request.create = true;
	struct outcome outcome = start(world, request);
	assert_string_equal(outcome.job.sandbox.endpoint, "local");
	assert_string_equal(outcome.progress, "starting sandbox web");
	assert_string_equal(start(world, request).progress, "");
}

TEST(a_bad_name_leaves_no_sandbox_behind)
{
	struct world *world = *state;
	struct start_request request = {
		.sandbox = sandbox_ref_make(NULL, "web"), .create = true, .job.name = "a/b"};
	assert_int_equal(start(world, request).error.kind, ERROR_USAGE);
	assert_null(fake_find_sandbox(world->local, "web"));
}

TEST(waking_a_sandbox_that_kept_no_files_warns)
{
	struct world *world = *state;
	fake_add_sandbox(world->local, "web", SANDBOX_STOPPED);
	fake_add_sandbox(world->bridge, "web", SANDBOX_STOPPED);
	struct start_request request = {.sandbox = sandbox_ref_make("prod", "web")};
	assert_contains(start(world, request).warning, "starts empty");
	request.sandbox = sandbox_ref_make("local", "web");
	assert_string_equal(start(world, request).warning, "");
}

TEST(a_session_gets_the_configured_shell_and_a_locale)
{
	struct world *world = *state;
	struct start_request request = {.sandbox = sandbox_ref_make(NULL, "web"), .create = true};
	world_configure(world, "[terminal]\nshell = fish -l\n");
	start(world, request);
	struct fake_job *job = fake_find_job(world->local, "web", "1");
	assert_string_equal(job->job.command.items[1], "-l");
	assert_true(strv_contains(&job->environment, "LANG=C.UTF-8"));

	request.job.argv = (const char *const[]){"top", NULL};
	request.job.environment = (const char *const[]){"LANG=de_DE.UTF-8", NULL};
	start(world, request);
	job = fake_find_job(world->local, "web", "2");
	assert_string_equal(job->job.command.items[0], "top");
	assert_int_equal(job->environment.count, 2);
	assert_true(strv_contains(&job->environment, "COLORTERM=truecolor"));
}

static void cancel(void *context, const char *step)
{
	scope_destroy(context);
}

TEST(a_start_can_be_cancelled_from_its_own_progress)
{
	struct world *world = *state;
	struct scope *scope = scope_create(world->scope);
	struct start_request request = {
		.sandbox = sandbox_ref_make(NULL, "web"), .create = true, .progress = cancel};
	client_start(world->client, scope, &request, NULL, scope);
	loop_settle(world->loop);
	assert_null(fake_find_sandbox(world->local, "web"));
}

TEST(the_loss_says_whether_files_go)
{
	struct world *world = *state;
	fake_add_job(world->local, "web", JOB_SESSION, "1");
	fake_add_sandbox(world->bridge, "web", SANDBOX_RUNNING);

	struct data_loss loss = assess(world, "local", SANDBOX_STOP).loss;
	assert_false(loss.files);
	assert_string_equal(loss.text, "Stopping web ends 1 running program.");
	assert_true(assess(world, "local", SANDBOX_REMOVE).loss.files);
	assert_string_equal(assess(world, "prod", SANDBOX_STOP).loss.text,
	                    "Stopping web@prod deletes all its files.");

	fake_stop_sandbox(world->bridge, "web");
	assert_false(assess(world, "prod", SANDBOX_REMOVE).loss.files);
	fake_find_sandbox(world->local, "web")->sandbox.settings.directory = "/src/web";
	assert_contains(assess(world, "local", SANDBOX_REMOVE).loss.text, "/src/web is kept");
}

static void ignore_change(void *context)
{
}

static struct lifetime lifetime_on(struct world *world, const char *endpoint)
{
	struct sandbox_ref web = sandbox_ref_make(endpoint, "web");
	struct inventory *inventory = inventory_create(world->client, ignore_change, NULL);
	inventory_watch(inventory, &web, 1);
	loop_settle(world->loop);
	struct job_listing jobs = inventory_jobs(inventory, &web);
	struct lifetime lifetime =
		lifetime_of(world->client, &web, inventory_find_sandbox(inventory, &web), jobs.jobs,
	                    jobs.count);
	inventory_destroy(inventory);
	return lifetime;
}

TEST(the_lifetime_says_what_stays_awake_and_what_will_be_lost)
{
	struct world *world = *state;
	struct fake_backend *old = fake_backend_create(world->loop, "old", FAKE_0_12);
	client_add_endpoint(world->client, old->backend);
	fake_add_sandbox(old, "web", SANDBOX_UNKNOWN);
	fake_add_job(world->local, "web", JOB_SESSION, "1");
	struct fake_job *build = fake_add_job(world->bridge, "web", JOB_SESSION, "build");

	assert_int_equal(lifetime_on(world, "local").outcome, IDLE_HARMLESS);
	assert_contains(lifetime_on(world, "old").warning, "last client leaves");
	assert_int_equal(lifetime_on(world, "prod").outcome, IDLE_BILLED);
	assert_string_equal(lifetime_on(world, "prod").reason, "kept awake by build");
	struct fake_job *shell = fake_add_job(world->bridge, "web", JOB_SESSION, "2");
	assert_string_equal(lifetime_on(world, "prod").reason, "kept awake by build, session 2");
	fake_exit(shell, 0);
	fake_exit(build, 0);
	assert_int_equal(lifetime_on(world, "prod").outcome, IDLE_LOSES_FILES);
	fake_stop_sandbox(world->bridge, "web");
	assert_int_equal(lifetime_on(world, "prod").outcome, IDLE_HARMLESS);
	shell = fake_add_job(world->local, "web", JOB_SESSION, "2");
	shell->sandbox->sandbox.settings.idle_ms = SETTING_NO_LIMIT;
	assert_int_equal(lifetime_on(world, "local").outcome, IDLE_BILLED);
}

TEST(changes_reach_the_job_that_was_meant)
{
	struct world *world = *state;
	struct fake_job *other = fake_add_job(world->local, "web", JOB_SESSION, "1");
	struct fake_job *job = fake_add_job(world->bridge, "web", JOB_SESSION, "1");
	struct job_ref ref = ref_of(job);
	struct outcome outcome = {0};

	client_signal_job(world->client, world->scope, &ref, 15, on_done, &outcome);
	client_rename_job(world->client, world->scope, &ref, "build", on_done, &outcome);
	loop_settle(world->loop);
	assert_int_equal(job->signal, 15);
	assert_string_equal(job->job.name, "build");

	client_end_job(world->client, world->scope, &ref, on_done, &outcome);
	client_end_sandbox(world->client, world->scope, &ref.sandbox, SANDBOX_REMOVE, on_done,
	                   &outcome);
	loop_settle(world->loop);
	assert_int_equal(outcome.calls, 4);
	assert_int_equal(outcome.error.kind, ERROR_NONE);
	assert_null(fake_find_sandbox(world->bridge, "web"));
	assert_int_equal(other->signal, 0);
}

static void note_ending(void *context, const struct error *error, const struct sandbox_ref *sandbox,
                        const char *backup)
{
	char *text = ((struct outcome *)context)->text;
	snprintf(text + strlen(text), 8, "%.4s%s ", sandbox->name, error ? "!" : "");
}

TEST(many_sandboxes_end_in_order_and_one_failure_spares_none)
{
	struct world *world = *state;
	struct sandbox_ref refs[SANDBOXES_AT_ONCE + 2];
	for (size_t i = 0; i < COUNT_OF(refs); i++) {
		char name[] = {(char)('a' + i), '\0'};
		fake_add_sandbox(world->local, name, SANDBOX_RUNNING);
		refs[i] = sandbox_ref_make(i == 1 ? "nowhere" : "local", name);
	}
	struct outcome outcome = {0};
	struct ending_request request = {SANDBOX_REMOVE, refs, COUNT_OF(refs),
	                                 .ended = note_ending};
	client_end_sandboxes(world->client, world->scope, &request, on_done, &outcome);
	assert_string_equal(settle(world, &outcome).text, "a b! c d e f g h i j ");
	assert_non_null(fake_find_sandbox(world->local, "b"));
	assert_null(fake_find_sandbox(world->local, "j"));
}

TEST(an_endpoint_without_snapshots_points_to_backup)
{
	struct world *world = *state;
	struct outcome outcome = {0};
	struct sandbox_ref web = sandbox_ref_make("prod", "web");
	client_save_snapshot(world->client, world->scope, &web, "base", on_done, &outcome);
	assert_contains(settle(world, &outcome).error.next_step, "dunemux backup");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(a_job_is_found_by_name_id_or_the_start_of_its_id),
		WORLD_TEST(the_start_of_several_ids_is_refused),
		WORLD_TEST(of_namesakes_the_running_one_is_meant),
		WORLD_TEST(without_a_name_there_must_be_exactly_one),
		WORLD_TEST(a_slip_gets_a_suggestion_and_creates_nothing),
		WORLD_TEST(looking_for_a_job_in_a_stopped_sandbox_says_so_and_wakes_nothing),
		WORLD_TEST(a_pattern_matches_on_one_endpoint_and_must_match),
		WORLD_TEST(the_chosen_endpoint_serves_targets_that_name_none),
		WORLD_TEST(attach_takes_the_newest_running_session_or_starts_a_shell),
		WORLD_TEST(only_create_makes_a_sandbox),
		WORLD_TEST(a_bad_name_leaves_no_sandbox_behind),
		WORLD_TEST(waking_a_sandbox_that_kept_no_files_warns),
		WORLD_TEST(a_session_gets_the_configured_shell_and_a_locale),
		WORLD_TEST(a_start_can_be_cancelled_from_its_own_progress),
		WORLD_TEST(the_loss_says_whether_files_go),
		WORLD_TEST(the_lifetime_says_what_stays_awake_and_what_will_be_lost),
		WORLD_TEST(changes_reach_the_job_that_was_meant),
		WORLD_TEST(many_sandboxes_end_in_order_and_one_failure_spares_none),
		WORLD_TEST(an_endpoint_without_snapshots_points_to_backup),
		WORLD_TEST(the_lifetime_says_what_stays_awake_and_what_will_be_lost),
		WORLD_TEST(changes_reach_the_job_that_was_meant),
		WORLD_TEST(many_sandboxes_end_in_order_and_one_failure_spares_none),
		WORLD_TEST(an_endpoint_without_snapshots_points_to_backup),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
