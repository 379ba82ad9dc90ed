#include "agent/workspace.h"

#include <string.h>

#include "base/buffer.h"

/* What follows `folder` in `path`: empty, or starting with a slash. NULL if it is not in there. */
static const char *below(const char *folder, const char *path)
{
	size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
	bool inside = strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
	return inside ? path + length : NULL;
}

char *workspace_resolve(const char *workspace, const char *path)
{
	if (path[0] != '/')
		return xasprintf("%s%s%s", workspace, path[0] ? "/" : "", path);
	const char *rest = below(WORKSPACE, path);
	return rest ? xasprintf("%s%s", workspace, rest) : xstrdup(path);
}

char *workspace_describe(const char *workspace, const char *real_path)
{
	const char *rest = below(workspace, real_path);
	return rest ? xasprintf(WORKSPACE "%s", rest) : xstrdup(real_path);
}

bool workspace_contains(const char *path)
{
	const char *rest = path[0] == '/' ? below(WORKSPACE, path) : path;
	if (!rest)
		return false;
	for (int depth = 0; *rest; rest += strspn(rest, "/")) {
		struct span part = {rest, strcspn(rest, "/")};
		if (span_equals(part, ".."))
			depth--;
		else if (part.length > 0 && !span_equals(part, "."))
			depth++;
		if (depth < 0)
			return false;
		rest += part.length;
	}
	return true;
}
