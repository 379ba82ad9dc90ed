#include "local/launch/etc_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <jansson.h>
#include <limits.h>
#include <md5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/version.h"

enum {
	FILE_LIMIT = 16 * 1024 * 1024,
	DATABASE_LIMIT = 256 * 1024 * 1024,
};

/*
 * Shown although no checksum vouches for them: what the system generates, and for systems without
 * dpkg, the defaults of common programs. A folder stands for all that is in it.
 */
static const char generated[] =
	"/etc/@(os-release|debian_version|timezone|localtime|shells|protocols|services|networks|mailcap|"
	"mime.types|inputrc|terminfo|manpath.config|papersize|groff|fonts|texmf|ld.so.@(cache|conf*)|"
	"ssl/@(certs|cert.pem|openssl.cnf)|pki/@(ca-trust|tls/@(certs|cert.pem|openssl.cnf))|"
	"ca-certificates/extracted|crypto-policies|vim|vimrc|nanorc|emacs|java*|fpc*.cfg|"
	"R/@(Renviron|Makeconf|ldpaths|javaconf)|maven/@(m2.conf|logging))";
/* etc.c puts these in ETC_OWN. */
static const char *const own_names[] = {"alternatives",  "group",  "hosts",       "mtab",
                                        "nsswitch.conf", "passwd", "resolv.conf", NULL};

struct etc_update {
	const char *root;  /* the copy of /etc/X is at ROOT/etc/X */
	json_t *checksums; /* by path: the MD5 of what a package shipped */
	json_t *shown;     /* the set of paths in the copy */
	/* One line for each path whose change outdates the copy. */
	struct buffer stamp;
};

static void stamp_path(struct buffer *stamp, const char *path)
{
	struct stat status = {0};
	stat(path, &status);
	buffer_printf(stamp, "%lld.%ld %s\n", (long long)status.st_ctim.tv_sec,
	              status.st_ctim.tv_nsec, path);
}

/* The copy is not synced to disk, so it is checked again after a boot. */
static void begin_stamp(struct buffer *stamp)
{
	struct error ignored;
	buffer_append_text(stamp, DUNEMUX_VERSION " ");
	file_read("/proc/sys/kernel/random/boot_id", FILE_LIMIT, stamp, &ignored);
}

static bool is_current(const char *stamp_file)
{
	struct buffer stored = {0}, now = {0};
	struct error ignored;
	file_read(stamp_file, FILE_LIMIT, &stored, &ignored);
	begin_stamp(&now);
	char *lines = xstrdup(buffer_text(&stored)), *rest = lines;
	strsep(&rest, "\n");
	for (const char *line; (line = strsep(&rest, "\n")) && strchr(line, ' ');)
		stamp_path(&now, strchr(line, ' ') + 1);
	bool same = text_equals(buffer_text(&stored), buffer_text(&now));
	free(lines);
	buffer_finish(&stored);
	buffer_finish(&now);
	return same;
}

/* dpkg's lines are " PATH SUM", and ucf's, for files that it installs for dpkg, "SUM  PATH". */
static void read_checksums(struct etc_update *update, const char *database)
{
	struct buffer text = {0};
	struct error ignored;
	stamp_path(&update->stamp, database);
	file_read(database, DATABASE_LIMIT, &text, &ignored);
	char *lines = buffer_take(&text), *rest = lines;
	for (const char *line; (line = strsep(&rest, "\n"));) {
		char path[1024], sum[MD5_DIGEST_STRING_LENGTH];
		if (strstr(line, " /etc/") && (sscanf(line, "%32[0-9a-f] %1023s", sum, path) == 2 ||
		                               sscanf(line, "%1023s %32s", path, sum) == 2))
			json_object_set_new(update->checksums, path, json_string(sum));
	}
	free(lines);
}

static bool is_generated(const char *path)
{
	return fnmatch(generated, path, FNM_EXTMATCH | FNM_PATHNAME | FNM_LEADING_DIR) == 0;
}

/* Notes that `path` is shown, and makes room for it. The caller frees the copy's path. */
static char *place(struct etc_update *update, const char *path, struct error *error)
{
	char *copy = xasprintf("%s%s", update->root, path), *folder = path_dirname(copy);
	json_object_set_new(update->shown, path, json_true());
	if (access(folder, F_OK) != 0)
		directory_create(folder, 0755, error);
	free(folder);
	return copy;
}

static bool holds(const char *path, struct span contents)
{
	struct buffer present = {0};
	struct error ignored;
	struct stat status;
	bool same = lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	            file_read(path, FILE_LIMIT, &present, &ignored) &&
	            present.length == contents.length &&
	            memcmp(buffer_text(&present), contents.data, contents.length) == 0;
	buffer_finish(&present);
	return same;
}

static bool copy_file(struct etc_update *update, const char *path, struct error *error)
{
	const char *shipped = json_string_value(json_object_get(update->checksums, path));
	bool always = is_generated(path), copied = true;
	struct stat status;
	if (always)
		stamp_path(&update->stamp, path);
	if ((!always && !shipped) || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
	    !(status.st_mode & S_IROTH))
		return true;
	struct buffer text = {0};
	struct error ignored;
	char sum[MD5_DIGEST_STRING_LENGTH];
	if (file_read(path, FILE_LIMIT, &text, &ignored) &&
	    (always || text_equals(shipped, MD5Data((const uint8_t *)buffer_text(&text),
	                                            text.length, sum)))) {
		char *copy = place(update, path, error);
		struct span contents = {buffer_text(&text), text.length};
		bool same = holds(copy, contents);
		/* Writing would follow a link. */
		if (!same && lstat(copy, &(struct stat){0}) == 0)
			remove(copy);
		copied =
			same || file_replace_unsynced(copy, contents, status.st_mode & 0755, error);
		free(copy);
	}
	buffer_finish(&text);
	return copied;
}

static bool make_link(struct etc_update *update, const char *path, const char *target,
                      struct error *error)
{
	char *copy = place(update, path, error), present[PATH_MAX] = "";
	bool made =
		readlink(copy, present, sizeof(present) - 1) > 0 && text_equals(present, target);
	if (!made) {
		remove(copy);
		made = symlink(target, copy) == 0 ||
		       error_set_errno(error, errno, "cannot make %s", copy);
	}
	free(copy);
	return made;
}

/* It gets a full path as its target, since the copy is not always mounted at /etc itself. */
static bool copy_link(struct etc_update *update, const char *path, struct error *error)
{
	char *target = realpath(path, NULL);
	bool copied = !target || (path_within(target, "/usr") || path_within(target, "/etc")
	                                  ? make_link(update, path, target, error)
	                                  : copy_file(update, path, error));
	free(target);
	return copied;
}

static bool link_own(struct etc_update *update, struct error *error)
{
	char *folder = place(update, ETC_OWN, error);
	bool linked = directory_create(folder, 0755, error);
	free(folder);
	for (const char *const *name = own_names; linked && *name; name++) {
		char *path = path_join("/etc", *name), *target = path_join(ETC_OWN, *name);
		linked = make_link(update, path, target, error);
		free(target);
		free(path);
	}
	return linked;
}

static bool is_own(const FTSENT *entry)
{
	for (const char *const *name = own_names; entry->fts_level == 1 && *name; name++)
		if (text_equals(*name, entry->fts_name))
			return true;
	return text_equals(entry->fts_path, ETC_OWN);
}

static bool copy_all(struct etc_update *update, struct error *error)
{
	FTS *walk = fts_open((char *[]){"/etc", NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	bool copied = walk || error_set_errno(error, errno, "cannot read /etc");
	for (FTSENT *entry; copied && (entry = fts_read(walk));) {
		const char *path = entry->fts_path;
		if (entry->fts_info == FTS_D && !strchr(path, '\n'))
			stamp_path(&update->stamp, path);
		if (strchr(path, '\n') || is_own(entry) ||
		    (entry->fts_info == FTS_D && !(entry->fts_statp->st_mode & S_IXOTH)))
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_F)
			copied = copy_file(update, path, error);
		else if (entry->fts_info == FTS_SL)
			copied = copy_link(update, path, error);
	}
	if (walk)
		fts_close(walk);
	return copied;
}

/* Folders go once they are empty, except the top one, which running sandboxes have mounted. */
static void remove_stale(const struct etc_update *update, char *copy)
{
	FTS *walk = fts_open((char *[]){copy, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	for (const FTSENT *entry; walk && (entry = fts_read(walk));)
		if (entry->fts_level > 0 && entry->fts_info != FTS_D &&
		    !json_object_get(update->shown, entry->fts_path + strlen(update->root)))
			remove(entry->fts_path);
	if (walk)
		fts_close(walk);
}

static bool rebuild(const char *root, char *copy, const char *stamp_file, struct error *error)
{
	struct etc_update update = {root, json_object(), json_object()};
	begin_stamp(&update.stamp);
	read_checksums(&update, "/var/lib/dpkg/status");
	read_checksums(&update, "/var/lib/ucf/hashfile");
	/* A folder may have become a file, or the reverse: then the stale one must go first. */
	bool built = link_own(&update, error) && copy_all(&update, error);
	remove_stale(&update, copy);
	built = (built || (link_own(&update, error) && copy_all(&update, error))) &&
	        file_replace_unsynced(stamp_file, buffer_span(&update.stamp), 0600, error);
	json_decref(update.checksums);
	json_decref(update.shown);
	buffer_finish(&update.stamp);
	return built;
}

static bool rebuild_locked(const char *root, char *copy, const char *stamp_file,
                           struct error *error)
{
	if (!directory_create(copy, 0755, error))
		return false;
	int lock = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool built = lock >= 0 && TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) == 0
	                     ? is_current(stamp_file) || rebuild(root, copy, stamp_file, error)
	                     : error_set_errno(error, errno, "cannot lock %s", root);
	if (lock >= 0)
		close(lock);
	return built;
}

char *etc_copy_update(struct error *error)
{
	char *data = path_user_directory(USER_DATA), *root = path_join(data, "system");
	char *copy = path_join(root, "etc"), *stamp_file = path_join(root, "stamp");
	if (!is_current(stamp_file) && !rebuild_locked(root, copy, stamp_file, error)) {
		free(copy);
		copy = NULL;
	}
	free(stamp_file);
	free(root);
	free(data);
	return copy;
}
