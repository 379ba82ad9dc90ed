#include "loop/data_dir.h"

#include <stdlib.h>

#include "base/paths.h"
#include "base/text.h"
#include "loop/child.h"

static char *existing(char *path)
{
	char *resolved = realpath(path, NULL);
	free(path);
	return resolved;
}

char *data_dir_find(const char *installed, const char *built)
{
	char *found = NULL;
	char *folder = own_program_folder();
	if (folder) {
		char *build_file = existing(path_join(folder, "../../build.ninja"));
		found = existing(build_file
		                         ? xasprintf("%s/../../%s", folder, built)
		                         : xasprintf("%s/../share/dunemux/%s", folder, installed));
		free(build_file);
		free(folder);
	}
	return found ? found : existing(path_join(DUNEMUX_DATADIR, installed));
}

char *data_dir_find_agent(const char *cpu, struct error *error)
{
	if (!text_equals(cpu, "x86_64") && !text_equals(cpu, "aarch64")) {
		error_set(
			error, ERROR_NOT_FOUND,
			"dunemux-agent runs only on x86_64 and aarch64, and this CPU is \"%.40s\"",
			cpu);
		return NULL;
	}
	char *name = xasprintf("dunemux-agent-%s", cpu);
	char *built = path_join("src/agent/static", name);
	char *found = data_dir_find(name, built);
	if (!found) {
		error_set(error, ERROR_NOT_FOUND, "%s is not installed", name);
		error_advise(
			error,
			"copy it from dunemux's package to %s, or build it as installing.md says",
			DUNEMUX_DATADIR);
	}
	free(built);
	free(name);
	return found;
}
