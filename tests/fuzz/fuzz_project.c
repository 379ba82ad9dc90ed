/*
 * A stranger's .dunemux, and then projects.json, in which <KEY> stands for this project. The user
 * agrees to it all, and the layout must still keep to the project's own sandbox.
 */
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands/sessions/project_consent.h"
#include "client/start/start.h"
#include "harness.h"
#include "screen/rig.h"
#include "stand_ins.h"

#define FOLDER SCRATCH "/project"
#define PATH FOLDER "/" PROJECT_FILE_NAME

static void write_consents(struct span contents)
{
	struct buffer file = {0};
	char key[CHECKSUM_SIZE];
	digest_of(span_of("local\n" FOLDER), key);
	append_substituted(&file, contents.length ? contents : span_of("{\"version\":1}"), "<KEY>",
	                   key);
	write_state_file("projects.json", buffer_span(&file));
	buffer_finish(&file);
}

/* All that the user is shown is safe on their terminal. */
static bool agree(struct rig *rig, struct project_wishes *wishes)
{
	struct invocation invocation = {&(struct arguments){.help = false}, rig->loop,
	                                scope_create(loop_scope(rig->loop)), rig->client};
	struct error error;
	char *shown;
	size_t length;
	FILE *real = stderr;
	stderr = open_memstream(&shown, &length);
	bool valid = project_wishes_read(&invocation, wishes, &error);
	bool granted = valid && project_wishes_grant(&invocation, wishes, &error);
	fclose(stderr);
	stderr = real;
	check_lines((struct span){shown, length});
	check_outcome(NULL, granted ? NULL : &error);
	free(shown);
	scope_destroy(invocation.scope);
	return valid;
}

static void bring_up(struct rig *rig, const struct chain *layout)
{
	const struct fake_job *private = fake_add_job(rig->local, "private", JOB_SESSION, "shell");
	struct start_request start = {sandbox_ref_make("local", "web"), .job = {JOB_SESSION}};
	programs_asked_for = 0;
	open_tui(rig, (struct tui_options){.start = &start,
	                                   .project = FOLDER,
	                                   .project_sandbox = start.sandbox,
	                                   .project_is_new = true,
	                                   .layout = layout,
	                                   .layout_is_confined = true});
	wait_ms(rig, 100);
	CHECK(programs_asked_for == 0 && rig->prod->jobs_made == 0 && private->input.length == 0);
	LIST_FOR_EACH (struct fake_job, job, &rig->local->jobs, link)
		CHECK(job == private || span_equals(span_of(job->sandbox->sandbox.name), "web"));
	close_tui(rig);
}

/* Saving a layout into the file leaves its settings as they were. */
static void check_saving(const struct sandbox_settings *settings)
{
	struct project_file saved = {0};
	struct error error;
	CHECK(project_file_write_layout(PATH, span_of("new-tab\n"), &error));
	CHECK(project_file_read(&saved, PATH, NULL, &error) && saved.layout.count == 1);
	CHECK(sandbox_settings_equal(&saved.settings, settings));
	project_file_finish(&saved);
}

void fuzz_project(struct span input)
{
	struct rig *rig;
	rig_create((void **)&rig);
	struct span file;
	take_part(&input, &file);
	write_scratch_file(PATH, file);
	write_consents(input);
	rig->local->driver.settings = SETTINGS_OF_ALL;
	struct fake_sandbox *web = fake_add_sandbox(rig->local, "web", SANDBOX_RUNNING);
	struct project_wishes wishes = {FOLDER, rig->local->backend, &web->sandbox};
	if (agree(rig, &wishes)) {
		check_saving(&wishes.file.settings);
		if (wishes.layout.count > 0)
			bring_up(rig, &wishes.layout);
	}
	project_wishes_finish(&wishes);

	struct project_file layout = {0};
	struct error error;
	write_scratch_file(PATH, file);
	if (!layout_file_read(&layout, PATH, &error))
		check_error(&error);
	project_file_finish(&layout);
	rig_destroy((void **)&rig);
}
