#include "local/launch/populate.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "local/launch/project.h"
#include "local/launch/with.h"

#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"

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

const char *default_shell(void)
{
	return access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "/bin/sh";
}

/* Not file_replace: nothing here is worth a wait for the disk. */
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

bool populate_folders(const struct folder *folder, const struct sandbox_settings *settings,
                      struct error *error)
{
	bool is_new = access(folder->home, F_OK) != 0;
	return (settings->directory || make_enterable(folder->workspace, error)) &&
	       make_enterable(folder->home, error) &&
	       (!is_new || (write_file(folder->home, ".bashrc", bashrc, error) &&
	                    write_file(folder->home, ".profile", profile, error)));
}

static void pass_on(struct strv *environment, const char *name, const char *fallback)
{
	const char *value = getenv(name);
	if (value || fallback)
		strv_pushf(environment, "%s=%s", name, value ? value : fallback);
}

void populate_environment(const struct folder *folder, const struct sandbox_settings *settings,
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
		struct buffer tools = {0};
		with_append_search_path(settings, &tools);
		strv_pushf(environment, "PATH=" SANDBOX_HOME "/.local/bin:%s" SYSTEM_PATH,
		           buffer_text(&tools));
		buffer_finish(&tools);
		strv_extend(environment, (const char *[]){
						 "HOME=" SANDBOX_HOME,
						 "GIT_CONFIG_SYSTEM=" SANDBOX_GIT_CONFIG,
						 "USER=" SANDBOX_USER,
						 "LOGNAME=" SANDBOX_USER,
						 NULL,
					 });
	}
}
