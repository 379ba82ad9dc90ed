/*
 * A local sandbox's settings, its run, and the list of links in its home. <BOOT> stands for this
 * boot's id, which a run must have.
 */
#include <errno.h>
#include <unistd.h>

#include "base/files.h"
#include "harness.h"
#include "local/launch/home_links.h"
#include "local/storage/run.h"
#include "local/storage/settings.h"

#define HOME SCRATCH "/box"
#define USERS_LINK SCRATCH "/link"

/* The sandbox writes that list, and must not get a link of the user's removed by it. */
static void update_links(struct span list)
{
	char byte;
	write_scratch_file(HOME "/.dunemux-links", list);
	CHECK(symlink("nowhere", USERS_LINK) == 0 || errno == EEXIST);
	CHECK(symlink("..", HOME "/up") == 0 || errno == EEXIST);
	home_links_update(HOME, &(struct strv){(char *[]){SCRATCH "/.tool/bin", NULL}, 1});
	CHECK(readlink(USERS_LINK, &byte, 1) == 1);
}

void fuzz_sandbox(struct span input)
{
	update_links(input);
	struct buffer boot = {0}, file = {0};
	struct error error;
	CHECK(file_read("/proc/sys/kernel/random/boot_id", 64, &boot, &error));
	buffer_truncate(&boot, span_trim(buffer_span(&boot)).length);
	append_substituted(&file, input, "<BOOT>", buffer_text(&boot));
	write_state_file("sandbox.json", buffer_span(&file));

	char path[] = SCRATCH "/dunemux/sandbox.json";
	const struct folder folder = {.name = "box", .settings = path, .run = path};
	struct sandbox_settings settings;
	struct sandbox_run run;
	if (settings_read(&folder, &settings, &error))
		CHECK(!settings.directory || settings.directory[0] == '/');
	else
		check_error(&error);
	if (!run_read(&folder, &run, &error))
		check_error(&error);
	/* To kill(), anything less means whole groups of processes. */
	CHECK(run.agent.pid >= 0 && run.launcher.pid >= 0 && run.network.pid >= 0);
	run_finish(&run);
	sandbox_settings_finish(&settings);
	buffer_finish(&file);
	buffer_finish(&boot);
}
