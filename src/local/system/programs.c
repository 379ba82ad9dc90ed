#include "local/system/programs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"
#include "loop/child.h"

#define AGENT_NAME "dunemux-agent"

static bool is_program(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static char *find_in(const char *directory, const char *name)
{
	char *path = path_join(directory, name);
	if (is_program(path))
		return path;
	free(path);
	return NULL;
}

char *program_find(const char *name)
{
	const char *variable = getenv("PATH");
	char *directories = xstrdup(variable ? variable : "/usr/local/bin:/usr/bin:/bin");
	char *found = NULL, *rest = directories;
	/* A relative entry could name a folder that a sandbox writes to. */
	for (const char *directory; !found && (directory = strsep(&rest, ":"));)
		if (directory[0] == '/')
			found = find_in(directory, name);
	free(directories);
	return found;
}

static char *find_near_self(void)
{
	char *directory = own_program_folder();
	if (!directory)
		return NULL;
	char *found = find_in(directory, AGENT_NAME);
	if (!found)
		found = find_in(directory, "../../src/agent/" AGENT_NAME);
	free(directory);
	return found;
}

char *program_find_agent(struct error *error)
{
	const char *chosen = getenv("DUNEMUX_AGENT");
	if (chosen && chosen[0]) {
		char *path = is_program(chosen) ? realpath(chosen, NULL) : NULL;
		if (!path)
			error_set(error, ERROR_SYSTEM, "DUNEMUX_AGENT is not a program: %s",
			          chosen);
		return path;
	}
	char *found = find_near_self();
	if (!found)
		found = find_in(DUNEMUX_BINDIR, AGENT_NAME);
	if (!found)
		found = program_find(AGENT_NAME);
	if (!found) {
		error_set(error, ERROR_SYSTEM, "cannot find " AGENT_NAME);
		error_advise(error, "install it beside dunemux, or set DUNEMUX_AGENT to its path");
	}
	return found;
}
