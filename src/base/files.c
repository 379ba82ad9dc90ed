#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/units.h"

enum {
	READ_SIZE = 16 * 1024
};

bool file_read_open(int fd, const char *path, size_t limit, struct buffer *out, struct error *error)
{
	for (size_t total = 0; total <= limit;) {
		ssize_t length = read(fd, buffer_reserve(out, READ_SIZE), READ_SIZE);
		buffer_commit(out, length > 0 ? (size_t)length : 0);
		if (length == 0)
			return true;
		if (length > 0)
			total += (size_t)length;
		else if (errno != EINTR)
			return error_set_errno(error, errno, "cannot read %s", path);
	}
	return error_set(error, ERROR_LIMIT, "%s is larger than %s", path, format_size(limit).text);
}

bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0)
		return error_set_errno(error, errno, "cannot open %s", path);
	bool whole = file_read_open(fd, path, limit, out, error);
	close(fd);
	return whole;
}

bool write_all(int fd, struct span bytes)
{
	while (bytes.length > 0) {
		ssize_t written = write(fd, bytes.data, bytes.length);
		if (written >= 0)
			bytes = span_after(bytes, (size_t)written);
		else if (errno != EINTR)
			return false;
	}
	return true;
}

static bool write_span(const void *span, int fd)
{
	return write_all(fd, *(const struct span *)span);
}

static bool replace(const char *path, file_filler *fill, const void *context, mode_t mode,
                    bool syncs, bool follows, struct error *error)
{
	/* A link into someone's dotfiles stays a link. */
	char *resolved = follows ? realpath(path, NULL) : NULL;
	const char *target = resolved ? resolved : path;
	char *temporary = xasprintf("%s.new-XXXXXX", target);
	int fd = mkostemp(temporary, O_CLOEXEC);
	bool replaced = fd >= 0 && fchmod(fd, mode) == 0 && fill(context, fd) &&
	                (!syncs || fsync(fd) == 0) && rename(temporary, target) == 0;
	if (!replaced)
		error_set_errno(error, errno, "cannot write %s", path);
	if (fd >= 0) {
		close(fd);
		if (!replaced)
			unlink(temporary);
	}
	free(temporary);
	free(resolved);
	return replaced;
}

bool file_replace(const char *path, struct span contents, mode_t mode, struct error *error)
{
	return replace(path, write_span, &contents, mode, true, true, error);
}

bool file_replace_entry(const char *path, struct span contents, mode_t mode, struct error *error)
{
	return replace(path, write_span, &contents, mode, true, false, error);
}

bool file_replace_unsynced(const char *path, struct span contents, mode_t mode, struct error *error)
{
	return replace(path, write_span, &contents, mode, false, true, error);
}

bool file_replace_filling(const char *path, file_filler *fill, const void *context, mode_t mode,
                          struct error *error)
{
	return replace(path, fill, context, mode, false, true, error);
}

bool directory_create(const char *path, mode_t mode, struct error *error)
{
	int result = mkdir(path, mode);
	if (result != 0 && errno == ENOENT && strchr(path, '/')) {
		char *parent = path_dirname(path);
		bool made = directory_create(parent, mode, error);
		free(parent);
		if (!made)
			return false;
		result = mkdir(path, mode);
	}
	int cause = errno;
	struct stat status;
	if (result == 0 || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
		return true;
	return error_set_errno(error, cause, "cannot create the folder %s", path);
}
