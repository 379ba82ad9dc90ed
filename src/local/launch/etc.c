#include "local/launch/etc.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "local/launch/etc_copy.h"
#include "local/launch/internet.h"
#include "local/launch/populate.h"

enum {
	HOST_FILE_LIMIT = 16 * 1024 * 1024
};

#define COPY_INSIDE "/run/dunemux/etc"

static bool add_users(struct bubblewrap *command, struct error *error)
{
	/* Files of every other user show as nobody's. */
	static const char groups[] =
		"root:x:0:\n" SANDBOX_USER ":x:" SANDBOX_USER_ID ":\nnogroup:x:65534:\n";
	char *users = xasprintf("root:x:0:0::/root:/bin/sh\n"
	                        "%s:x:%s:%s::%s:%s\n"
	                        "nobody:x:65534:65534::/nonexistent:/bin/false\n",
	                        SANDBOX_USER, SANDBOX_USER_ID, SANDBOX_USER_ID, SANDBOX_HOME,
	                        default_shell());
	bool added = bubblewrap_write(command, "/etc/passwd", users, error) &&
	             bubblewrap_write(command, "/etc/group", groups, error);
	free(users);
	return added;
}

/* A file that this machine lacks is simply empty in the sandbox. */
static void append_host_file(struct buffer *text, const char *path)
{
	struct error ignored;
	file_read(path, HOST_FILE_LIMIT, text, &ignored);
}

static bool add_names(struct bubblewrap *command, const char *sandbox,
                      const struct sandbox_settings *settings, struct error *error)
{
	struct buffer hosts = {0}, resolver = {0};
	buffer_printf(&hosts, "127.0.0.1 localhost\n::1 localhost\n127.0.1.1 %.63s\n", sandbox);
	/* A gateway that starts later is asked too: an empty file means this address. */
	if (sandbox_has_gateway(settings))
		buffer_append_text(&resolver, "nameserver 127.0.0.1\n");
	if (settings->network == SANDBOX_NETWORK_HOST) {
		append_host_file(&hosts, "/etc/hosts");
		append_host_file(&resolver, "/etc/resolv.conf");
	} else if (settings->network == SANDBOX_NETWORK_INTERNET) {
		buffer_append_text(&resolver, "nameserver " INTERNET_RESOLVER "\n");
	}
	bool added = bubblewrap_write(command, "/etc/nsswitch.conf", "hosts: files dns\n", error) &&
	             bubblewrap_write(command, "/etc/hosts", buffer_text(&hosts), error) &&
	             bubblewrap_write(command, "/etc/resolv.conf", buffer_text(&resolver), error);
	buffer_finish(&hosts);
	buffer_finish(&resolver);
	return added;
}

/* One mount and a link for each name, so that /etc itself can take the sandbox's own files. */
static bool add_copy_of_ours(struct bubblewrap *command, struct error *error)
{
	char *copy = etc_copy_update(error);
	if (!copy)
		return false;
	DIR *names = opendir(copy);
	bool added = names || error_set_errno(error, errno, "cannot read %s", copy);
	BUBBLEWRAP_ADD(command, "--ro-bind", copy, COPY_INSIDE);
	for (const struct dirent *entry; names && (entry = readdir(names));) {
		if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
			continue;
		strv_push(command->argv, "--symlink");
		strv_pushf(command->argv, ".." COPY_INSIDE "/%s", entry->d_name);
		strv_pushf(command->argv, "/etc/%s", entry->d_name);
	}
	if (names)
		closedir(names);
	free(copy);
	return added;
}

bool etc_add(struct bubblewrap *command, const char *sandbox,
             const struct sandbox_settings *settings, struct error *error)
{
	if (!add_users(command, error) || !add_names(command, sandbox, settings, error))
		return false;
	bubblewrap_share(command, "/etc/{alternatives,ld.so.cache,localtime}");
	BUBBLEWRAP_ADD(command, "--symlink", "/proc/self/mounts", "/etc/mtab");
	return add_copy_of_ours(command, error);
}
