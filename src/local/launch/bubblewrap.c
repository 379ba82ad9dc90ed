/* Every mount costs a start some 0.3 ms. Links and copies of files cost next to nothing. */
#include "local/launch/bubblewrap.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "local/storage/settings.h"

enum {
	COPY_LIMIT = 512 * 1024
};

/* Adds these words, and then `fd`, which it takes over. Sets errno on failure. */
static bool add_descriptor(struct bubblewrap *command, const char *const *words, int fd)
{
	struct daemon_descriptors *descriptors = command->descriptors;
	if (fd < 0)
		return false;
	if (descriptors->count == COUNT_OF(descriptors->fds)) {
		close(fd);
		errno = EMFILE;
		return false;
	}
	strv_extend(command->argv, words);
	strv_pushf(command->argv, "%d", descriptors->count);
	descriptors->fds[descriptors->count++] = fd;
	return true;
}

static bool add_copy(struct bubblewrap *command, int fd, const char *path)
{
	if (!add_descriptor(command, (const char *[]){"--perms", "0644", "--file", NULL}, fd))
		return false;
	strv_push(command->argv, path);
	return true;
}

static bool is_small_file(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= COPY_LIMIT;
}

static void share_one(struct bubblewrap *command, const char *path)
{
	char *real = realpath(path, NULL);
	if (!real)
		return;
	if (path_within(real, "/usr"))
		BUBBLEWRAP_ADD(command, "--symlink", real, path);
	else if (!is_small_file(real) || !add_copy(command, open(real, O_RDONLY | O_CLOEXEC), path))
		BUBBLEWRAP_ADD(command, "--ro-bind", real, path);
	free(real);
}

void bubblewrap_share(struct bubblewrap *command, const char *pattern)
{
	glob_t found = {0};
	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		share_one(command, found.gl_pathv[i]);
	globfree(&found);
}

static int file_holding(struct span data)
{
	int fd = memfd_create("file", MFD_CLOEXEC);
	if (fd < 0 || (write_all(fd, data) && lseek(fd, 0, SEEK_SET) == 0))
		return fd;
	close(fd);
	return -1;
}

bool bubblewrap_add_data(struct bubblewrap *command, const char *option, struct span data)
{
	return add_descriptor(command, (const char *[]){option, NULL}, file_holding(data));
}

bool bubblewrap_write(struct bubblewrap *command, const char *path, const char *text,
                      struct error *error)
{
	return add_copy(command, file_holding(span_of(text)), path) ||
	       error_set_errno(error, errno, "cannot make the sandbox's %s", path);
}

bool bubblewrap_write_later(struct bubblewrap *command, const char *path, int *fd,
                            struct error *error)
{
	int ends[2] = {-1, -1};
	bool added = pipe2(ends, O_CLOEXEC) == 0 && add_copy(command, ends[0], path) &&
	             fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0;
	*fd = ends[1];
	return added || error_set_errno(error, errno, "cannot make the sandbox's %s", path);
}
