/*
 * What git prints of the user's repository. An input of one part is its config. Any other is for
 * `apply --branch`: the sandbox's HEAD, its packed-refs, and then the output of each git in turn.
 */
#include <stdlib.h>
#include <utime.h>

#include "base/text.h"
#include "client/changes/merge.h"
#include "client/changes/repository.h"
#include "client/transfer/git_config.h"
#include "harness.h"
#include "screen/rig.h"
#include "stand_ins.h"
#include "term/parse/sequence.h"

#define YOURS SCRATCH "/yours"
#define WORKSPACE SCRATCH "/workspace"
#define CONFIG SCRATCH "/config"
#define RECORD \
	"{\"version\":1,\"folder\":\"" YOURS "\"," \
	"\"base\":\"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\"}"

/* No value can end its line, and so become a setting of its own. It stops the sending here. */
static bool check_copied_config(struct volume *volume, const char *path, struct span bundle,
                                struct error *error)
{
	struct span config = {""};
	while (bundle.length > 0) {
		struct entry file;
		CHECK(bundle_next(&bundle, &file, &config, error));
		entry_finish(&file);
	}
	CHECK(config.length > 0);
	while (config.length > 0) {
		CHECK(span_starts_with(field_take(&config, '\n'), "["));
		CHECK(span_starts_with(field_take(&config, '\n'), "\t"));
	}
	return error_set(error, ERROR_CANCELLED, "that is enough");
}

static void copy_config(struct span printed)
{
	static const struct volume_operations operations = {.unpack = check_copied_config};
	struct volume volume = {.operations = &operations};
	struct copy_job job = {.sandbox = {.volume = &volume}};
	struct repository repository = {0};
	struct error error;
	buffer_append_span(&repository.config, printed);
	repository_setting(&repository, "core.sparsecheckout");
	CHECK(!repository_send(&job, &repository, ".git", &error));
	repository_finish(&repository);
}

static void read_ignore_settings(struct copy_thread *thread, void *context)
{
	struct git_config config = {0};
	struct error error;
	if (!git_config_of_folder(thread, YOURS, &config, &error))
		check_error(&error);
	free(config.excludes_file);
}

static void on_ended(void *is_done)
{
	*(bool *)is_done = true;
}

static void use_config(struct span printed)
{
	static const struct copy_thread_callbacks callbacks = {read_ignore_settings, on_ended};
	struct loop *loop = loop_create();
	struct error error;
	bool is_done = false;
	copy_config(printed);
	write_scratch_file(CONFIG, printed);
	spawned_output_path = CONFIG;
	CHECK(copy_thread_start(loop_scope(loop), &callbacks, &is_done, &error));
	while (!is_done)
		loop_run_once(loop);
	spawned_output_path = NULL;
	loop_destroy(loop);
}

static void on_branch(void *is_done, const struct error *error, const struct branch_result *result)
{
	check_outcome(NULL, error);
	on_ended(is_done);
}

static void make_branch(struct span head, struct span input)
{
	struct rig *rig;
	rig_create((void **)&rig);
	struct sandbox_ref sandbox = sandbox_ref_make("local", "web");
	struct span packed_refs;
	struct store store;
	take_part(&input, &packed_refs);
	write_scratch_file(YOURS "/.git/HEAD", span_of(""));
	write_scratch_file(WORKSPACE "/.git/HEAD", head);
	write_scratch_file(WORKSPACE "/.git/packed-refs", packed_refs);
	/* What is copied depends on whether two folders have the same time. */
	CHECK(utime(WORKSPACE "/.git", &(struct utimbuf){1, 1}) == 0);
	store_init(&store, &sandbox, NULL);
	write_state_file(store.name, span_of(RECORD));
	store_finish(&store);

	bool is_done = false;
	program_outputs = input;
	scanned_workspace = WORKSPACE;
	client_apply_to_branch(rig->client, loop_scope(rig->loop), &sandbox, "work", on_branch,
	                       &is_done);
	while (!is_done)
		loop_run_once(rig->loop);
	rig_destroy((void **)&rig);
}

void fuzz_repository(struct span input)
{
	struct span first;
	take_part(&input, &first);
	if (input.length == 0)
		use_config(first);
	else
		make_branch(first, input);
}
