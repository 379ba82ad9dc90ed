#include "agent/files/workspace.h"

#include <string.h>

#include "base/buffer.h"
#include "base/paths.h"

static bool has_alias = true;

void workspace_drop_alias(void)
{
	has_alias = false;
}

char *workspace_resolve(const char *workspace, const char *path)
{
	if (path[0] != '/')
		return xasprintf("%s%s%s", workspace, path[0] ? "/" : "", path);
	const char *rest = has_alias ? path_within(path, WORKSPACE) : NULL;
	return rest ? xasprintf("%s%s", workspace, rest) : xstrdup(path);
}

char *workspace_describe(const char *workspace, const char *real_path)
{
	const char *rest = has_alias ? path_within(real_path, workspace) : NULL;
	return rest ? xasprintf(WORKSPACE "%s", rest) : xstrdup(real_path);
}

bool workspace_contains(const char *path)
{
	const char *rest = path[0] == '/' ? path_within(path, WORKSPACE) : path;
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
