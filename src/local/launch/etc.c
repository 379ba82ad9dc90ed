#include "local/launch/etc.h"

#include <stdlib.h>

#include "base/files.h"
#include "base/paths.h"
#include "local/launch/etc_copy.h"
#include "local/launch/internet.h"
#include "local/launch/populate.h"
#include "local/launch/project.h"
#include "local/system/path_set.h"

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
	bool added = bubblewrap_write(command, ETC_OWN "/passwd", users, error) &&
	             bubblewrap_write(command, ETC_OWN "/group", groups, error);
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
	bool added =
		bubblewrap_write(command, ETC_OWN "/nsswitch.conf", "hosts: files dns\n", error) &&
		bubblewrap_write(command, ETC_OWN "/hosts", buffer_text(&hosts), error) &&
		bubblewrap_write(command, ETC_OWN "/resolv.conf", buffer_text(&resolver), error);
	buffer_finish(&hosts);
	buffer_finish(&resolver);
	return added;
}

/* No link stands at or above a path in `mounted`: a mount through it would land in the copy. */
static void link_entries(struct bubblewrap *command, const char *copy, const char *folder,
                         const struct strv *mounted)
{
	struct strv entries = {0};
	path_list_entries(folder, false, SIZE_MAX, &entries);
	for (size_t i = 0; i < entries.count; i++) {
		const char *rest = path_within(entries.items[i], copy);
		char *path = xasprintf("/etc%s", rest), *target = xasprintf(COPY_INSIDE "%s", rest);
		if (!path_set_beneath(mounted, path))
			BUBBLEWRAP_ADD(command, "--symlink", target, path);
		else if (!strv_contains(mounted, path))
			link_entries(command, copy, entries.items[i], mounted);
		free(target);
		free(path);
	}
	strv_finish(&entries);
}

static void list_mounted(const struct sandbox_settings *settings, struct strv *mounted)
{
	strv_extend(mounted, strv_items(&settings->with));
	strv_extend(mounted, strv_items(&settings->with_writable));
	strv_extend(mounted, (const char *[]){project_path(settings), NULL});
	for (size_t i = 0, count = mounted->count; i < count; i++) {
		char *real = path_resolve_partly(mounted->items[i]);
		strv_push(mounted, real);
		free(real);
	}
}

/* The copy is read-only, so where the user mounts something in /etc, that is made of links to it.
 */
static bool add_copy_of_ours(struct bubblewrap *command, const struct sandbox_settings *settings,
                             struct error *error)
{
	char *copy = etc_copy_update(error);
	if (!copy)
		return false;
	struct strv mounted = {0};
	list_mounted(settings, &mounted);
	bool needs_links = path_set_beneath(&mounted, "/etc");
	BUBBLEWRAP_ADD(command, "--ro-bind", copy, needs_links ? COPY_INSIDE : "/etc");
	strv_push(&mounted, ETC_OWN);
	if (needs_links)
		link_entries(command, copy, copy, &mounted);
	strv_finish(&mounted);
	free(copy);
	return true;
}

bool etc_add(struct bubblewrap *command, const char *sandbox,
             const struct sandbox_settings *settings, struct error *error)
{
	if (!add_copy_of_ours(command, settings, error))
		return false;
	static const char mtab[] = ETC_OWN "/mtab";
	BUBBLEWRAP_ADD(command, "--tmpfs", ETC_OWN, "--symlink", "/proc/self/mounts", mtab);
	/* Live, since a package that is installed meanwhile is to work at once. */
	BUBBLEWRAP_ADD(command, "--ro-bind-try", "/etc/alternatives", ETC_OWN "/alternatives");
	bool added = add_users(command, error) && add_names(command, sandbox, settings, error);
	BUBBLEWRAP_ADD(command, "--remount-ro", ETC_OWN);
	return added;
}
