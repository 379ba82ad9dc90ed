#include "local/launch/isolation.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "local/launch/furnish.h"
#include "local/programs.h"
#include "local/settings.h"

#define ADD(argv, ...) strv_extend(argv, (const char *[]){__VA_ARGS__, NULL})
#define OR_NO_ISOLATION "or go without it: dunemux new NAME --no-isolation"

/*
 * The system's programs, and what they need of /etc. The rest of /etc stays out: it holds tokens
 * and passwords that the user can read, and for root every key of the machine.
 */
static const char *const shared_patterns[] = {
	"/{bin,sbin,lib,lib32,lib64,libx32}",
	"/etc/{alternatives,ld.so.cache,localtime,os-release,debian_version}",
	"/etc/{protocols,services,mime.types,inputrc,terminfo,manpath.config,groff,fonts}",
	"/etc/ssl/{certs,cert.pem,openssl.cnf}",
	"/etc/pki/{ca-trust,tls/certs,tls/cert.pem,tls/openssl.cnf}",
	"/etc/{ca-certificates/extracted,crypto-policies}",
	"/etc/{vim,vimrc,nanorc,emacs,R,texmf,java*,maven/m2.conf,maven/logging}",
};

/* A link into /usr is copied as a link, which costs far less than a mount. */
static void share(struct strv *argv, const char *path)
{
	char *real = realpath(path, NULL);
	if (real && path_within(real, "/usr"))
		ADD(argv, "--symlink", real, path);
	else if (real)
		ADD(argv, "--ro-bind", real, path);
	free(real);
}

static void share_system(struct strv *argv)
{
	ADD(argv, "--ro-bind", "/usr", "/usr");
	for (size_t i = 0; i < COUNT_OF(shared_patterns); i++) {
		glob_t found = {0};
		glob(shared_patterns[i], GLOB_BRACE, NULL, &found);
		for (size_t n = 0; n < found.gl_pathc; n++)
			share(argv, found.gl_pathv[n]);
		globfree(&found);
	}
}

static void share_own_etc(struct strv *argv, const struct folder *folder)
{
	static const char *const names[] = {"passwd", "group", "hosts", "resolv.conf",
	                                    "nsswitch.conf"};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		strv_push(argv, "--ro-bind");
		strv_pushf(argv, "%s/%s", folder->etc, names[i]);
		strv_pushf(argv, "/etc/%s", names[i]);
	}
}

/* Covers each real path with an empty folder, if it would show through `source` at `target`. */
static void hide(struct strv *argv, const struct strv *paths, const char *source,
                 const char *target)
{
	for (size_t i = 0; i < paths->count; i++) {
		const char *rest = path_within(paths->items[i], source);
		if (rest && rest[0]) {
			strv_push(argv, "--tmpfs");
			strv_pushf(argv, "%s%s", target, rest);
		}
	}
}

/* Our own folders hold the user's keys, and other sandboxes. A home, too, may lie under /usr. */
static void hide_private(struct strv *argv, const struct local_settings *settings)
{
	struct strv paths = {0};
	folder_list_installation(&paths);
	if (settings->directory)
		hide(argv, &paths, settings->directory, SANDBOX_WORKSPACE);
	char *home = path_expand_home("~"), *real = realpath(home, NULL);
	if (real)
		strv_push(&paths, real);
	hide(argv, &paths, "/usr", "/usr");
	free(real);
	free(home);
	strv_finish(&paths);
}

static void add_mounts(struct strv *argv, const struct folder *folder,
                       const struct local_settings *settings, const char *agent)
{
	share_system(argv);
	share_own_etc(argv, folder);
	ADD(argv, "--proc", "/proc", "--dev", "/dev", "--symlink", "/proc/self/mounts",
	    "/etc/mtab");
	ADD(argv, "--tmpfs", "/tmp", "--symlink", "/tmp", "/var/tmp");
	ADD(argv, "--ro-bind", agent, ISOLATED_AGENT);
	ADD(argv, "--bind", folder->home, SANDBOX_HOME);
	ADD(argv, "--bind", settings_workspace(settings, folder), SANDBOX_WORKSPACE);
	hide_private(argv, settings);
	ADD(argv, "--remount-ro", "/");
}

bool isolation_command(const struct folder *folder, const struct local_settings *settings,
                       const char *agent, int info_fd, struct strv *argv, struct error *error)
{
	char *bubblewrap = program_find("bwrap");
	if (!bubblewrap) {
		error_set(error, ERROR_UNSUPPORTED,
		          "cannot isolate the sandbox: bubblewrap (bwrap) is not installed");
		return error_advise(error, "install the package bubblewrap, " OR_NO_ISOLATION);
	}
	ADD(argv, bubblewrap, "--unshare-all", "--unshare-user", "--cap-drop", "ALL");
	free(bubblewrap);
	if (settings->network == LOCAL_NETWORK_HOST)
		ADD(argv, "--share-net");
	/* Never root inside: tar and its like would try what only a real root can do. */
	ADD(argv, "--uid", SANDBOX_USER_ID, "--gid", SANDBOX_USER_ID, "--hostname");
	strv_pushf(argv, "%.63s", folder->name);
	add_mounts(argv, folder, settings, agent);
	/* As the first process, the agent takes every other with it when it ends. */
	ADD(argv, "--as-pid-1", "--new-session", "--chdir", SANDBOX_WORKSPACE, "--info-fd");
	strv_pushf(argv, "%d", info_fd);
	ADD(argv, "--");
	return true;
}

bool isolation_explain(const char *complaint, struct error *error)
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
		{"", "bubblewrap failed", "mend that"},
	};
	if (!strstr(complaint, "bwrap: ") || strstr(complaint, "execvp"))
		return false;
	size_t found = 0;
	while (!strstr(complaint, faults[found].sign))
		found++;
	error_set(error, ERROR_UNSUPPORTED, "cannot isolate the sandbox: %s (%s)",
	          faults[found].cause, complaint);
	error_advise(error, "%s, " OR_NO_ISOLATION, faults[found].step);
	return true;
}
