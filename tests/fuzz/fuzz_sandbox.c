/* A local sandbox's settings and run. <BOOT> stands for this boot's id, which a run must have. */
#include <stdlib.h>

#include "base/files.h"
#include "harness.h"
#include "local/storage/run.h"
#include "local/storage/settings.h"

void fuzz(struct span input)
{
	struct buffer boot = {0}, file = {0};
	struct error error;
	CHECK(file_read("/proc/sys/kernel/random/boot_id", 64, &boot, &error));
	buffer_truncate(&boot, span_trim(buffer_span(&boot)).length);
	append_substituted(&file, input, "<BOOT>", buffer_text(&boot));
	write_state_file("sandbox.json", buffer_span(&file));

	char *path = xasprintf("%s/dunemux/sandbox.json", scratch_folder());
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
	free(path);
	buffer_finish(&file);
	buffer_finish(&boot);
}
