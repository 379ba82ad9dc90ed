#include "local/launch/guards.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/filter.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "local/launch/disowned_usr.h"
#include "local/limits/limits.h"
#include "local/limits/systemd_scope.h"
#include "syscall_filters.h"

bool guards_init(struct guards *guards, const char *sandbox,
                 const struct sandbox_settings *settings, struct error *error)
{
	*guards = (struct guards){.cgroup = systemd_scope_plan(sandbox)};
	if (!limits_check(settings, error))
		return false;
	if (settings->no_isolation || geteuid() != 0 ||
	    (guards->usr_mount = disowned_usr_open()) < 0)
		return true;
	char *data = path_user_directory(USER_DATA);
	guards->usr_folder = path_join(data, "system/usr");
	free(data);
	return directory_create(guards->usr_folder, 0755, error);
}

void guards_finish(struct guards *guards)
{
	if (guards->usr_folder)
		close(guards->usr_mount);
	free(guards->usr_folder);
	free(guards->cgroup);
}

bool guards_prepare_launcher(const struct guards *guards)
{
	return !guards->usr_folder || disowned_usr_attach(guards->usr_mount, guards->usr_folder);
}

void guards_confine_launcher(const struct guards *guards, const struct sandbox_settings *settings,
                             struct process launcher, int log_fd)
{
	struct amounts limits = limits_wanted(settings);
	if (guards->cgroup)
		systemd_scope_enter(guards->cgroup, &limits, launcher, log_fd);
}

static void add_temporary_folder(struct bubblewrap *command, const char *path, uint64_t size)
{
	BUBBLEWRAP_ADD(command, "--size");
	strv_pushf(command->argv, "%" PRIu64, size);
	BUBBLEWRAP_ADD(command, "--tmpfs", path);
}

static bool add_filter(struct bubblewrap *command, struct error *error)
{
	struct span filter = {(const char *)user_filter, sizeof(user_filter)};
	if (command->guards->usr_folder)
		filter = (struct span){(const char *)root_filter, sizeof(root_filter)};
	else if (geteuid() == 0)
		filter =
			(struct span){(const char *)strict_root_filter, sizeof(strict_root_filter)};
	return bubblewrap_add_data(command, "--seccomp", filter) ||
	       error_set_errno(error, errno, "cannot make the sandbox's seccomp filter");
}

bool guards_add(struct bubblewrap *command, const struct sandbox_settings *settings,
                struct error *error)
{
	const struct guards *guards = command->guards;
	BUBBLEWRAP_ADD(command, "--ro-bind", guards->usr_folder ? guards->usr_folder : "/usr",
	               "/usr");

	/* Their files count as the sandbox's memory. Even full, they leave some for programs. */
	uint64_t memory = limits_wanted(settings).memory;
	add_temporary_folder(command, "/tmp", memory / 2);
	BUBBLEWRAP_ADD(command, "--symlink", "../tmp", "/var/tmp", "--dev", "/dev");
	add_temporary_folder(command, "/dev/shm", memory / 4);
	/* It is in memory too, and bubblewrap cannot give it a size. */
	BUBBLEWRAP_ADD(command, "--remount-ro", "/dev");

	/*
	 * What describes processors and memory. The rest of /sys has serial numbers, addresses and
	 * firmware tables; and with all of it in sight, a nested namespace may mount a writable
	 * one.
	 */
	bubblewrap_share(command, "/sys/{devices/system,kernel/mm}");
	/* Runtimes size their heaps and thread pools by it. */
	if (guards->cgroup)
		BUBBLEWRAP_ADD(command, "--ro-bind-try", guards->cgroup, "/sys/fs/cgroup");
	return add_filter(command, error);
}
