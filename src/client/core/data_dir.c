#include "client/core/data_dir.h"

#include <stdlib.h>

#include "base/paths.h"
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
