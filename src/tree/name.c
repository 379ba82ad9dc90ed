#include "tree/name.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

const char *name_last_part(const char *name)
{
	const char *slash = strrchr(name, '/');
	return slash ? slash + 1 : name;
}

bool name_go_up(char *name)
{
	char *slash = strrchr(name, '/');
	if (slash)
		*slash = '\0';
	return slash != NULL;
}

void name_set_add(json_t *set, const char *name)
{
	json_object_set_new_nocheck(set, name, json_true());
}

bool name_set_covers(const json_t *set, const char *name)
{
	char *path = xstrdup(name);
	bool covered;
	while (!(covered = json_object_get(set, path)) && name_go_up(path))
		continue;
	free(path);
	return covered;
}
