#include "agent/jobs/procfs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "proto/proc_text.h"
#include "tree/file.h"

enum {
	STAT_LIMIT = 1024,
};

void procfs_read_text(int pid, const char *name, size_t limit, struct buffer *out)
{
	char path[64];
	if (pid > 0)
		snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	else
		snprintf(path, sizeof(path), "/proc/%s", name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	ssize_t count = read(fd, buffer_reserve(out, limit), limit);
	buffer_commit(out, count > 0 ? (size_t)count : 0);
	close(fd);
}

bool procfs_read(int pid, struct process_info *process)
{
	struct buffer text = {0};
	procfs_read_text(pid, "stat", STAT_LIMIT, &text);
	bool found = proc_text_parse_stat(buffer_text(&text), (uint64_t)getpagesize(), process);
	buffer_finish(&text);
	return found;
}

bool procfs_next(DIR *proc, struct process_info *process)
{
	for (const struct dirent *entry; (entry = readdir(proc));) {
		uint64_t pid;
		if (parse_number(span_of(entry->d_name), INT_MAX, &pid) &&
		    procfs_read((int)pid, process))
			return true;
	}
	return false;
}

bool procfs_read_group(int group, struct process_info *process)
{
	/* The first command of a pipeline leads the group, and is often the first to end. */
	bool found = procfs_read(group, process) && process->state != 'Z';
	DIR *proc = found ? NULL : opendir("/proc");
	if (!proc)
		return found;
	while (!found && procfs_next(proc, process))
		found = process->state != 'Z' && getpgid(process->pid) == group;
	closedir(proc);
	return found;
}

bool procfs_writes_to(int pid, const uint64_t pipe_inodes[2])
{
	char path[32], pipes[2][32];
	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	for (size_t i = 0; i < COUNT_OF(pipes); i++)
		snprintf(pipes[i], sizeof(pipes[i]), "pipe:[%" PRIu64 "]", pipe_inodes[i]);
	DIR *descriptors = opendir(path);
	if (!descriptors)
		return false;
	bool writes = false;
	for (const struct dirent *entry; !writes && (entry = readdir(descriptors));) {
		char *target = read_link_at(dirfd(descriptors), entry->d_name);
		struct stat link; /* its mode is that in which the descriptor was opened */
		writes = (text_equals(target, pipes[0]) || text_equals(target, pipes[1])) &&
		         fstatat(dirfd(descriptors), entry->d_name, &link, AT_SYMLINK_NOFOLLOW) ==
		                 0 &&
		         (link.st_mode & S_IWUSR);
		free(target);
	}
	closedir(descriptors);
	return writes;
}

char *procfs_directory(int pid)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d/cwd", pid);
	return read_link_at(AT_FDCWD, path);
}
