#include "state_folder.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/paths.h"

int state_folder_make(void **state)
{
	char *folder = xstrdup("/tmp/dunemux-state-XXXXXX");
	*state = folder;
	return mkdtemp(folder) ? setenv("XDG_STATE_HOME", folder, 1) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return remove(path);
}

int state_folder_remove(void **state)
{
	int result = nftw(*state, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	free(*state);
	return result;
}

char *state_folder_path(const char *name)
{
	char *folder = path_user_directory(USER_STATE);
	struct error error;
	assert_true(directory_create(folder, 0700, &error));
	char *path = path_join(folder, name);
	free(folder);
	return path;
}

char *state_folder_read(const char *name)
{
	char *path = state_folder_path(name);
	struct buffer contents = {0};
	struct error error;
	assert_true(file_read(path, 1 << 20, &contents, &error));
	free(path);
	return buffer_take(&contents);
}

void state_folder_write(const char *name, const char *contents)
{
	char *path = state_folder_path(name);
	FILE *file = fopen(path, "w");
	assert_non_null(file);
	fputs(contents, file);
	fclose(file);
	free(path);
}
