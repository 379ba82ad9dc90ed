#include "local/launch/isolation.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/paths.h"
#include "local/launch/etc.h"
#include "local/launch/gateway_setup.h"
#include "local/launch/guards.h"
#include "local/launch/populate.h"
#include "local/launch/project.h"
#include "local/storage/records.h"
#include "local/system/programs.h"

#define OR_NO_ISOLATION "or go without it: dunemux new NAME --no-isolation"

/* Our own folders hold the user's keys, and other sandboxes. They, or a home, may lie under /usr.
 */
static void hide_private(struct bubblewrap *command)
{
	struct strv paths = {0};
	folder_list_own(&paths);
	char *home = path_expand_home("~"), *real = realpath(home, NULL);
	if (real)
		strv_push(&paths, real);
	for (size_t i = 0; i < paths.count; i++) {
		const char *rest = path_within(paths.items[i], "/usr");
		struct stat status;
		if (rest && rest[0] && stat(paths.items[i], &status) == 0 &&
		    S_ISDIR(status.st_mode))
			BUBBLEWRAP_ADD(command, "--tmpfs", paths.items[i]);
	}
	free(real);
	free(home);
	strv_finish(&paths);
}

static bool add_mounts(struct bubblewrap *command, const struct folder *folder,
                       const struct sandbox_settings *settings, const char *agent,
                       struct error *error)
{
	if (!guards_add(command, settings, error))
		return false;
	bubblewrap_share(command, "/{bin,sbin,lib,lib32,lib64,libx32}");
	if (!etc_add(command, folder->name, settings, error))
		return false;
	BUBBLEWRAP_ADD(command, "--proc", "/proc");
	BUBBLEWRAP_ADD(command, "--ro-bind", agent, ISOLATED_AGENT);
	BUBBLEWRAP_ADD(command, "--bind", folder->records, ISOLATED_RECORDS);
	BUBBLEWRAP_ADD(command, "--bind", folder->home, SANDBOX_HOME);
	hide_private(command);
	if (!project_mount(command, folder, settings, error))
		return false;
	BUBBLEWRAP_ADD(command, "--remount-ro", "/");
	return true;
}

bool isolation_command(const struct folder *folder, const struct sandbox_settings *settings,
                       const char *agent, const char *authorities, int info_fd,
                       struct bubblewrap *command, struct error *error)
{
	char *bubblewrap = program_find("bwrap");
	if (!bubblewrap) {
		error_set(error, ERROR_UNSUPPORTED,
		          "cannot isolate the sandbox: bubblewrap (bwrap) is not installed");
		return error_advise(error, "install the package bubblewrap, " OR_NO_ISOLATION);
	}
	BUBBLEWRAP_ADD(command, bubblewrap, "--unshare-all", "--unshare-user", "--cap-drop", "ALL");
	free(bubblewrap);
	if (settings->network == SANDBOX_NETWORK_HOST)
		BUBBLEWRAP_ADD(command, "--share-net");
	/* Never root inside: tar and its like would try what only a real root can do. */
	BUBBLEWRAP_ADD(command, "--uid", SANDBOX_USER_ID, "--gid", SANDBOX_USER_ID, "--hostname");
	strv_pushf(command->argv, "%.63s", folder->name);
	if (authorities && !bubblewrap_write(command, SANDBOX_AUTHORITIES, authorities, error))
		return false;
	if (!add_mounts(command, folder, settings, agent, error))
		return false;
	/* As the first process, the agent takes every other with it when it ends. */
	BUBBLEWRAP_ADD(command, "--as-pid-1", "--new-session", "--chdir", project_path(settings),
	               "--info-fd");
	strv_pushf(command->argv, "%d", info_fd);
	BUBBLEWRAP_ADD(command, "--");
	return true;
}

bool isolation_explain(const char *printed, struct error *error)
{
	static const char apparmor_cause[] = "user namespaces are restricted, probably by AppArmor";
	static const char apparmor_step[] = "give bwrap an AppArmor profile that allows \"userns\"";
	static const char forbidden_cause[] = "this system does not allow user namespaces";
	static const char forbidden_step[] =
		"allow them (sysctl kernel.unprivileged_userns_clone=1, "
		"or a container's seccomp profile)";
	static const struct {
		const char *sign, *cause, *step;
	} faults[] = {
		{"namespaces exceeded", "no more user namespaces are allowed",
	         "raise the sysctl user.max_user_namespaces"},
		{"No permissions to creat", forbidden_cause, forbidden_step},
		{"Creating new namespace failed", forbidden_cause, forbidden_step},
		{"setting up uid map", apparmor_cause, apparmor_step},
		{"RTM_NEWADDR", apparmor_cause, apparmor_step},
		{"mount proc", "a new /proc cannot be mounted, as in many containers",
	         "run the container with an unmasked /proc"},
		{"Unknown option --size", "bubblewrap is too old", "install version 0.7 or later"},
		{"", "bubblewrap failed", "mend that"},
	};
	if (!strstr(printed, "bwrap: ") || strstr(printed, "execvp"))
		return false;
	size_t found = 0;
	while (!strstr(printed, faults[found].sign))
		found++;
	error_set(error, ERROR_UNSUPPORTED, "cannot isolate the sandbox: %s (%s)",
	          faults[found].cause, printed);
	error_advise(error, "%s, " OR_NO_ISOLATION, faults[found].step);
	return true;
}
