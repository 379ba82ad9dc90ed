#include "client/changes/repository.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/paths.h"
#include "client/changes/send.h"

enum {
	ALTERNATES_MAX_DEPTH = 5, /* as in git */
	OBJECT_PASSES = 3,
};

bool repository_find(struct copy_thread *thread, const char *top, struct repository *repository,
                     struct error *error)
{
	char *path = path_join(top, ".git");
	struct git git = {thread, path, .is_users = true};
	struct buffer output = {0};
	*repository = (struct repository){0};
	bool sound = true;
	if (access(path, F_OK) == 0 &&
	    git_run(&git,
	            GIT_ARGUMENTS("rev-parse", "--path-format=absolute", "--git-dir",
	                          "--git-common-dir", "--show-object-format"),
	            span_of(""), &output, error)) {
		char *rest = output.data;
		repository->git_folder = xstrdup(strsep(&rest, "\n"));
		repository->common_folder = xstrdup(strsep(&rest, "\n"));
		repository->format = xstrdup(strsep(&rest, "\n"));
		sound = (repository->format ||
		         error_set(error, ERROR_SYSTEM, "git cannot tell where %s is", path)) &&
		        git_run(&git, GIT_ARGUMENTS("config", "-z", "--list"), span_of(""),
		                &repository->config, error);
	}
	buffer_finish(&output);
	free(path);
	return sound && copy_thread_check(thread, error);
}

void repository_finish(struct repository *repository)
{
	free(repository->git_folder);
	free(repository->common_folder);
	free(repository->format);
	buffer_finish(&repository->config);
}

const char *repository_setting(const struct repository *repository, const char *key)
{
	const char *value = NULL;
	for (struct span rest = buffer_span(&repository->config); rest.length > 0;) {
		const char *setting = git_next_field(&rest);
		if (span_starts_with(span_of(setting), key) && setting[strlen(key)] == '\n')
			value = setting + strlen(key) + 1;
	}
	return value;
}

static bool matches_any(const char *text, const char *const *patterns, int flags)
{
	while (*patterns && fnmatch(*patterns, text, flags) != 0)
		patterns++;
	return *patterns != NULL;
}

/* Any other setting may hold a secret, or name a program or path that the sandbox lacks. */
static const char *const copied_settings[] = {
	"core.repositoryformatversion",
	"core.filemode",
	"core.autocrlf",
	"core.eol",
	"core.sparsecheckout*",
	"index.sparse",
	"extensions.objectformat",
	"extensions.refstorage",
	"extensions.partialclone",
	"user.name",
	"user.email",
	"init.defaultbranch",
	"pull.rebase",
	"remote.*.url",
	"remote.*.fetch",
	"remote.*.promisor",
	"remote.*.partialclonefilter",
	"branch.*.remote",
	"branch.*.merge",
	"submodule.*.url",
	"submodule.*.active",
	"submodule.active",
	NULL,
};

/* In quotes. A URL loses its query, and its password or token: all but a user's name for ssh. */
static void add_quoted(struct buffer *out, struct span text)
{
	char *plain = xstrndup(text.data, text.length), *host = strstr(plain, "://");
	if (host) {
		host += strlen("://");
		char *at = host + strcspn(host, "/");
		while (at > host && *at != '@')
			at--;
		if (*at == '@' &&
		    (!span_starts_with(text, "ssh:") || memchr(host, ':', (size_t)(at - host))))
			memmove(host, at + 1, strlen(at));
		host[strcspn(host, "?")] = '\0';
	}
	buffer_append_byte(out, '"');
	for (const char *at = plain; *at; at++) {
		if (strchr("\"\\\n", *at))
			buffer_append_byte(out, '\\');
		buffer_append_byte(out, (char)(*at == '\n' ? 'n' : *at));
	}
	buffer_append_byte(out, '"');
	free(plain);
}

static void make_config(const struct repository *repository, struct buffer *out)
{
	buffer_append_text(out, "[core]\n\tbare = false\n");
	for (struct span rest = buffer_span(&repository->config); rest.length > 0;) {
		const char *setting = git_next_field(&rest), *newline = strchr(setting, '\n');
		char *key = xstrndup(setting, strcspn(setting, "\n"));
		if (matches_any(key, copied_settings, 0)) {
			const char *first = strchr(key, '.'), *last = strrchr(key, '.');
			buffer_printf(out, "[%.*s%s", (int)(first - key), key,
			              last > first ? " " : "");
			if (last > first)
				add_quoted(out,
				           (struct span){first + 1, (size_t)(last - first - 1)});
			buffer_printf(out, "]\n\t%s = ", last + 1);
			add_quoted(out, span_of(newline ? newline + 1 : "true"));
			buffer_append_byte(out, '\n');
		}
		free(key);
	}
}

/* What a git folder holds, by its parts. Logs stay behind, since they can quote a URL's token. */
static const char *const shared_parts[] = {
	"refs",         "packed-refs",     "shallow",         "reftable", "lfs/objects",
	"info/exclude", "info/attributes", "logs/refs/stash", NULL};
static const char *const worktree_parts[] = {
	"HEAD",         "index",        "sharedindex.*",    "info/sparse-checkout",
	"MERGE_HEAD",   "MERGE_MODE",   "CHERRY_PICK_HEAD", "REVERT_HEAD",
	"rebase-merge", "rebase-apply", "sequencer",        NULL};
static const char *const object_parts[] = {"[0-9a-f][0-9a-f]", "pack/pack-*", NULL};

static bool send_parts(struct copy_job *job, const char *from, const char *const *parts,
                       const char *to, size_t *skipped, struct error *error)
{
	struct strv patterns = {0}, omissions = {0};
	for (; *parts; parts++)
		strv_pushf(&patterns, "/%s", *parts);
	struct manifest found = {0}, files = {0};
	bool sent = send_choose(job->yours.volume, from, NULL, &patterns, &found, error);
	for (size_t i = 0; i < found.count; i++) {
		if (!matches_any(found.items[i].name,
		                 GIT_ARGUMENTS("*.lock", "*/tmp_*", "pack/*.keep"), 0))
			manifest_add(&files, &found.items[i]);
	}
	manifest_sort(&files);
	sent = sent && send_files(job, from, &files, to, &omissions, error);
	*skipped += omissions.count;
	manifest_finish(&found);
	manifest_finish(&files);
	strv_finish(&omissions);
	strv_finish(&patterns);
	return sent;
}

static bool send_objects(struct copy_job *job, const char *from, const char *to, int depth,
                         size_t *skipped, struct error *error)
{
	bool sent = send_parts(job, from, object_parts, to, skipped, error);
	char *path = path_join(from, "info/alternates");
	struct buffer alternates = {0};
	if (depth < ALTERNATES_MAX_DEPTH)
		file_read(path, MANIFEST_MAX_NAME_LENGTH * ALTERNATES_MAX_DEPTH, &alternates,
		          &(struct error){0});
	for (char *rest = alternates.data, *line; sent && (line = strsep(&rest, "\n"));) {
		char *other = path_join(from, line);
		if (*line && *line != '#' && access(other, F_OK) == 0)
			sent = send_objects(job, other, to, depth + 1, skipped, error);
		free(other);
	}
	buffer_finish(&alternates);
	free(path);
	return sent;
}

/* Git may be packing them just now, in the background. What vanished is then in a new pack. */
static bool send_all_objects(struct copy_job *job, const struct repository *repository,
                             const char *name, struct error *error)
{
	char *from = path_join(repository->common_folder, "objects"),
	     *to = path_join(name, "objects");
	bool sent = false;
	for (int pass = 0; !sent && pass < OBJECT_PASSES && copy_thread_check(job->thread, error);
	     pass++) {
		size_t skipped = 0;
		sent = send_objects(job, from, to, 0, &skipped, error) &&
		       (skipped == 0 ||
		        error_set(error, ERROR_SYSTEM, "cannot read all of %s", from));
	}
	free(from);
	free(to);
	return sent;
}

static bool send_skeleton(struct copy_job *job, const struct repository *repository,
                          const char *name, struct error *error)
{
	static const char *const folders[] = {"", "/objects", "/refs", "/hooks"};
	struct buffer bundle = {0}, config = {0};
	make_config(repository, &config);
	for (size_t i = 0; i <= COUNT_OF(folders); i++) {
		bool is_folder = i < COUNT_OF(folders);
		struct entry entry = {xasprintf("%s%s", name, is_folder ? folders[i] : "/config"),
		                      is_folder ? ENTRY_DIRECTORY : ENTRY_FILE,
		                      .mode = is_folder ? 0755 : 0644,
		                      .modified_ms = (int64_t)clock_wall_ms()};
		bundle_add(&bundle, &entry, is_folder ? span_of("") : buffer_span(&config));
		entry_finish(&entry);
	}
	struct volume *volume = job->sandbox.volume;
	bool sent =
		volume->operations->unpack(volume, job->sandbox.path, buffer_span(&bundle), error);
	buffer_finish(&config);
	buffer_finish(&bundle);
	return sent;
}

bool repository_send(struct copy_job *job, const struct repository *repository, const char *name,
                     struct error *error)
{
	/* Objects go last, so that they include all that the others refer to. */
	size_t skipped = 0;
	return send_skeleton(job, repository, name, error) &&
	       send_parts(job, repository->git_folder, worktree_parts, name, &skipped, error) &&
	       send_parts(job, repository->common_folder, shared_parts, name, &skipped, error) &&
	       (skipped == 0 || error_set(error, ERROR_SYSTEM, "cannot read all of %s",
	                                  repository->common_folder)) &&
	       send_all_objects(job, repository, name, error);
}
