#include "base/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

char *path_join(const char *directory, const char *name)
{
	size_t length = strlen(directory);
	if (name[0] == '/' || length == 0)
		return xstrndup(name, strlen(name));
	return xasprintf("%s%s%s", directory, directory[length - 1] == '/' ? "" : "/", name);
}

static size_t before_slashes(const char *path, size_t end)
{
	while (end > 1 && path[end - 1] == '/')
		end--;
	return end;
}

static size_t start_of_part(const char *path, size_t end)
{
	while (end > 0 && path[end - 1] != '/')
		end--;
	return end;
}

char *path_basename(const char *path)
{
	size_t end = before_slashes(path, strlen(path));
	size_t start = end == 1 ? 0 : start_of_part(path, end);
	return xstrndup(path + start, end - start);
}

char *path_dirname(const char *path)
{
	size_t start = start_of_part(path, before_slashes(path, strlen(path)));
	return start == 0 ? xstrndup(".", 1) : xstrndup(path, before_slashes(path, start));
}

const char *path_within(const char *path, const char *directory)
{
	size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
	bool within =
		strncmp(path, directory, length) == 0 && (!path[length] || path[length] == '/');
	return within ? path + length : NULL;
}

/* The XDG specification has relative values ignored. */
static const char *absolute_variable(const char *name)
{
	const char *value = getenv(name);
	return value && value[0] == '/' ? value : NULL;
}

char *path_expand_home(const char *path)
{
	const char *home = absolute_variable("HOME");
	if (home && strcmp(path, "~") == 0)
		return xasprintf("%s", home);
	if (home && strncmp(path, "~/", 2) == 0)
		return path_join(home, path + 1 + strspn(path + 1, "/"));
	return xstrndup(path, strlen(path));
}

bool path_check_home(struct error *error)
{
	if (absolute_variable("HOME") ||
	    (absolute_variable("XDG_STATE_HOME") && absolute_variable("XDG_DATA_HOME")))
		return true;
	error_set(error, ERROR_SYSTEM,
	          "HOME is not set to a full path, so there is no place for dunemux's files");
	return error_advise(error, "set HOME, or both XDG_STATE_HOME and XDG_DATA_HOME");
}

char *path_user_directory(enum user_directory which)
{
	static const struct {
		const char *variable, *under_home;
	} places[] = {
		[USER_CONFIG] = {"XDG_CONFIG_HOME", ".config/dunemux"},
		[USER_STATE] = {"XDG_STATE_HOME", ".local/state/dunemux"},
		[USER_DATA] = {"XDG_DATA_HOME", ".local/share/dunemux"},
	};
	const char *chosen = absolute_variable(places[which].variable);
	const char *home = absolute_variable("HOME");
	return chosen ? path_join(chosen, "dunemux")
	              : path_join(home ? home : "/", places[which].under_home);
}

static bool check_private(const char *path, struct error *error)
{
	struct stat status;
	if (lstat(path, &status) != 0)
		return error_set_errno(error, errno, "cannot use %s", path);
	if (S_ISDIR(status.st_mode) && status.st_uid == geteuid() && (status.st_mode & 077) == 0)
		return true;
	return error_set(error, ERROR_DENIED, "%s is not a folder that only you can open", path);
}

char *path_runtime_directory(struct error *error)
{
	/* After `su`, the variable often still names the other user's folder. */
	const char *runtime = absolute_variable("XDG_RUNTIME_DIR");
	struct stat status;
	bool usable = runtime && stat(runtime, &status) == 0 && status.st_uid == geteuid();
	if (!usable && !path_check_home(error))
		return NULL;

	/* Not /tmp: its cleaners would cut running sandboxes off, and others can take the name. */
	char *state = path_user_directory(USER_STATE);
	char *path = usable ? path_join(runtime, "dunemux") : path_join(state, "run");
	free(state);
	if (directory_create(path, 0700, error) && check_private(path, error))
		return path;
	error_advise(error, "set XDG_RUNTIME_DIR to a folder of your own");
	free(path);
	return NULL;
}

char *path_absolute(const char *path)
{
	char *expanded = path_expand_home(path), *current = getcwd(NULL, 0);
	char *joined = path_join(current ? current : "/", expanded), *rest = NULL;
	struct buffer clean = {0};
	for (const char *part = strtok_r(joined, "/", &rest); part;
	     part = strtok_r(NULL, "/", &rest)) {
		if (strcmp(part, "..") == 0 && clean.length > 0)
			buffer_truncate(&clean, (size_t)(strrchr(clean.data, '/') - clean.data));
		else if (strcmp(part, ".") != 0 && strcmp(part, "..") != 0)
			buffer_printf(&clean, "/%s", part);
	}
	if (clean.length == 0)
		buffer_append_byte(&clean, '/');
	free(joined);
	free(current);
	free(expanded);
	return buffer_take(&clean);
}
