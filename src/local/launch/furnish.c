#include "local/launch/furnish.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "local/launch/internet.h"

#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"

enum {
	HOST_FILE_LIMIT = 16 * 1024 * 1024
};

static const char bashrc[] =
	"# Yours to change: it lasts until the sandbox is removed.\n"
	"[[ $- == *i* ]] || return\n"
	"\n"
	"PS1='\\[\\e[1;32m\\]$DUNEMUX_SANDBOX\\[\\e[m\\]:\\[\\e[1;34m\\]\\w\\[\\e[m\\]\\$ '\n"
	"# These marks let dunemux jump between prompts, and copy a command's output.\n"
	"PS1='\\[\\e]133;D;$?\\a\\e]133;A\\a\\]'$PS1'\\[\\e]133;B\\a\\]'\n"
	"PS0='\\e]133;C\\a'\n"
	"\n"
	"HISTSIZE=10000\n"
	"HISTCONTROL=ignoredups\n"
	"shopt -s histappend checkwinsize\n"
	"alias ls='ls --color=auto' grep='grep --color=auto'\n";

static const char profile[] = "[ -n \"$BASH_VERSION\" ] && . ~/.bashrc\n";

static const char *default_shell(void)
{
	return access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "/bin/sh";
}

/* Not file_replace: nothing here is worth a wait for the disk on every start. */
static bool write_file(const char *directory, const char *name, const char *text,
                       struct error *error)
{
	char *path = path_join(directory, name);
	unlink(path);
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	bool written = (fd >= 0 && write_all(fd, span_of(text))) ||
	               error_set_errno(error, errno, "cannot write %s", path);
	if (fd >= 0)
		close(fd);
	free(path);
	return written;
}

/* A sandbox can take away its own right to enter, and would then never start again. */
static bool make_enterable(const char *path, struct error *error)
{
	struct stat status;
	if (!directory_create(path, 0755, error))
		return false;
	if (stat(path, &status) == 0 && (status.st_mode & S_IRWXU) != S_IRWXU)
		chmod(path, (status.st_mode & ALLPERMS) | S_IRWXU);
	return true;
}

bool furnish_folders(const struct folder *folder, const struct local_settings *settings,
                     struct error *error)
{
	bool is_new = access(folder->home, F_OK) != 0;
	return (settings->directory || make_enterable(folder->workspace, error)) &&
	       make_enterable(folder->home, error) &&
	       (!is_new || (write_file(folder->home, ".bashrc", bashrc, error) &&
	                    write_file(folder->home, ".profile", profile, error)));
}

/* A file that this machine lacks is simply empty in the sandbox. */
static void append_host_file(struct buffer *text, const char *path)
{
	struct error ignored;
	file_read(path, HOST_FILE_LIMIT, text, &ignored);
}

static bool write_network_files(const struct folder *folder, enum local_network network,
                                struct error *error)
{
	struct buffer hosts = {0}, resolver = {0};
	buffer_printf(&hosts, "127.0.0.1 localhost\n::1 localhost\n127.0.1.1 %.63s\n",
	              folder->name);
	if (network == LOCAL_NETWORK_HOST) {
		append_host_file(&hosts, "/etc/hosts");
		append_host_file(&resolver, "/etc/resolv.conf");
	} else if (network == LOCAL_NETWORK_INTERNET) {
		buffer_append_text(&resolver, "nameserver " INTERNET_RESOLVER "\n");
	}
	bool written = write_file(folder->etc, "hosts", buffer_text(&hosts), error) &&
	               write_file(folder->etc, "resolv.conf", buffer_text(&resolver), error);
	buffer_finish(&hosts);
	buffer_finish(&resolver);
	return written;
}

bool furnish_etc(const struct folder *folder, enum local_network network, struct error *error)
{
	/* Files of every other user show as nobody's. */
	static const char groups[] =
		"root:x:0:\n" SANDBOX_USER ":x:" SANDBOX_USER_ID ":\nnogroup:x:65534:\n";
	char *users = xasprintf("root:x:0:0::/root:/bin/sh\n"
	                        "%s:x:%s:%s::%s:%s\n"
	                        "nobody:x:65534:65534::/nonexistent:/bin/false\n",
	                        SANDBOX_USER, SANDBOX_USER_ID, SANDBOX_USER_ID, SANDBOX_HOME,
	                        default_shell());
	bool written = directory_create(folder->etc, 0755, error) &&
	               write_file(folder->etc, "passwd", users, error) &&
	               write_file(folder->etc, "group", groups, error) &&
	               write_file(folder->etc, "nsswitch.conf", "hosts: files dns\n", error) &&
	               write_network_files(folder, network, error);
	free(users);
	return written;
}

static void pass_on(struct strv *environment, const char *name, const char *fallback)
{
	const char *value = getenv(name);
	if (value || fallback)
		strv_pushf(environment, "%s=%s", name, value ? value : fallback);
}

void furnish_environment(const struct folder *folder, const struct local_settings *settings,
                         struct strv *environment)
{
	strv_push(environment, "LANG=C.UTF-8");
	strv_pushf(environment, "SHELL=%s", default_shell());
	strv_pushf(environment, "DUNEMUX_SANDBOX=%s", folder->name);
	if (settings->no_isolation) {
		strv_pushf(environment, "HOME=%s", folder->home);
		pass_on(environment, "PATH", SYSTEM_PATH);
		pass_on(environment, "USER", NULL);
		pass_on(environment, "LOGNAME", NULL);
		pass_on(environment, "TMPDIR", NULL);
	} else {
		strv_extend(environment, (const char *[]){
						 "HOME=" SANDBOX_HOME,
						 "PATH=" SANDBOX_HOME "/.local/bin:" SYSTEM_PATH,
						 "USER=" SANDBOX_USER,
						 "LOGNAME=" SANDBOX_USER,
						 NULL,
					 });
	}
}
