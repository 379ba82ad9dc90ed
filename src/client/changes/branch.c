/*
 * Bringing a sandbox's commits to a branch of the user's: client_apply_to_branch. Its object files
 * are copied as data into a git folder of ours, and the user's git fetches from there, which checks
 * every object.
 */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "client/changes/merge.h"
#include "client/changes/repository.h"
#include "client/changes/send.h"
#include "client/changes/store/tree_writer.h"
#include "client/changes/store/trees.h"
#include "tree/removal.h"

enum {
	GIT_MODE_SUBMODULE = 0160000
};

/* A tracked hooks folder may hold what an earlier apply brought from the sandbox. */
#define WITHOUT_HOOKS(...) \
	GIT_ARGUMENTS("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", __VA_ARGS__)

struct branch_job {
	struct copy_job job;
	char *name;
	struct repository repository;
	struct git users, incoming;
	struct object_id head; /* none if the sandbox has no commit */
	struct branch_result result;
	branch_done *done;
};

static bool run_for_id(const struct git *git, const char *const *arguments, struct span input,
                       struct object_id *id, struct error *error)
{
	struct buffer output = {0};
	bool ran = git_run(git, arguments, input, &output, error);
	*id = object_id_at(buffer_text(&output));
	buffer_finish(&output);
	return ran;
}

static bool check_name(struct branch_job *self, const char *ref, struct error *error)
{
	if (!self->repository.git_folder) {
		error_set(error, ERROR_UNSUPPORTED, "%s is not the top of a git repository",
		          self->job.yours.path);
		return error_advise(error, "apply the changes to its files: leave out --branch");
	}
	if (self->name[0] == '-' || !git_run(&self->users, GIT_ARGUMENTS("check-ref-format", ref),
	                                     span_of(""), NULL, error))
		return error_set(error, ERROR_USAGE, "git does not take \"%s\" as a branch's name",
		                 self->name);
	if (!git_run(&self->users, GIT_ARGUMENTS("show-ref", "--verify", ref), span_of(""), NULL,
	             error))
		return true;
	error_set(error, ERROR_CONFLICT, "there is a branch \"%s\" already", self->name);
	return error_advise(error, "choose another name, or delete it first");
}

/* Leaves `text` empty if the sandbox's git folder has no such file. */
static bool read_git_file(struct copy_side *sandbox, struct span name, struct buffer *text,
                          struct error *error)
{
	struct manifest wanted = {0};
	struct buffer bundle = {0};
	struct entry file = {xasprintf(".git/%.*s", (int)name.length, name.data)};
	manifest_add(&wanted, &file);
	entry_finish(&file);
	bool read = !name_is_contained(wanted.items->name) ||
	            sandbox->volume->operations->pack(sandbox->volume, sandbox->path, &wanted,
	                                              &bundle, error);
	struct span rest = buffer_span(&bundle), contents;
	buffer_truncate(text, 0);
	if (read && rest.length > 0 && (read = bundle_next(&rest, &file, &contents, error))) {
		buffer_append_span(text, contents);
		entry_finish(&file);
	}
	buffer_finish(&bundle);
	manifest_finish(&wanted);
	return read;
}

static struct object_id find_packed_ref(const struct buffer *packed, struct span ref)
{
	char *wanted = xasprintf(" %.*s\n", (int)ref.length, ref.data);
	const char *start = buffer_text(packed), *line = strstr(start, wanted);
	while (line && line > start && line[-1] != '\n')
		line--;
	free(wanted);
	return object_id_at(line);
}

static bool read_head(struct branch_job *self, struct error *error)
{
	struct copy_side *sandbox = &self->job.sandbox;
	struct buffer head = {0}, text = {0};
	bool read = read_git_file(sandbox, span_of("HEAD"), &head, error);
	struct span ref = span_trim(span_after(buffer_span(&head), strlen("ref:")));
	self->head = object_id_at(buffer_text(&head));
	if (read && !self->head.hex[0]) {
		/* With reftable, HEAD names ".invalid". */
		read = ((span_starts_with(ref, "refs/") &&
		         !span_equals(ref, "refs/heads/.invalid")) ||
		        error_set(error, ERROR_UNSUPPORTED,
		                  "the sandbox's .git is gone, or keeps no HEAD as a file")) &&
		       read_git_file(sandbox, ref, &text, error);
		self->head = object_id_at(buffer_text(&text));
	}
	if (read && !self->head.hex[0]) {
		read = read_git_file(sandbox, span_of("packed-refs"), &text, error);
		self->head = find_packed_ref(&text, ref);
	}
	buffer_finish(&head);
	buffer_finish(&text);
	return read;
}

/* Loose objects and packs that the user does not have. An index is made here, never trusted. */
static bool is_new_object_file(const struct branch_job *self, const struct entry *entry)
{
	if (entry->type != ENTRY_FILE ||
	    (fnmatch(".git/objects/[0-9a-f][0-9a-f]/[0-9a-f]*", entry->name, FNM_PATHNAME) != 0 &&
	     fnmatch(".git/objects/pack/*.pack", entry->name, FNM_PATHNAME) != 0))
		return false;
	char *path = path_join(self->repository.common_folder, entry->name + strlen(".git/"));
	bool is_new = access(path, F_OK) != 0;
	free(path);
	return is_new;
}

static bool fetch_objects(struct branch_job *self, const char *top, struct error *error)
{
	struct copy_job *job = &self->job;
	struct strv patterns = {0};
	struct manifest found = {0}, files = {0};
	strv_extend(&patterns,
	            GIT_ARGUMENTS("/.git/objects/[0-9a-f][0-9a-f]", "/.git/objects/pack/*.pack"));
	bool fetched =
		send_choose(job->sandbox.volume, job->sandbox.path, NULL, &patterns, &found, error);
	uint64_t room = SANDBOX_READ_MAX_BYTES;
	for (size_t i = 0; fetched && i < found.count; i++) {
		const struct entry *entry = &found.items[i];
		if (entry->type != ENTRY_DIRECTORY && !is_new_object_file(self, entry))
			continue;
		fetched = entry->size <= room ||
		          error_set(error, ERROR_LIMIT, "the sandbox's commits are too large");
		room -= manifest_add(&files, entry)->size;
	}
	manifest_sort(&files);
	struct entry_refs refs = {0};
	entry_refs_add_all(&refs, &files);
	fetched = fetched && send_between(job->sandbox.volume, job->sandbox.path, &refs,
	                                  job->yours.volume, top, error);
	entry_refs_finish(&refs);
	for (size_t i = 0; fetched && i < files.count; i++) {
		char *path = path_join(top, files.items[i].name);
		if (files.items[i].type == ENTRY_FILE &&
		    name_is_below(files.items[i].name, ".git/objects/pack"))
			fetched = git_run(&self->incoming, GIT_ARGUMENTS("index-pack", path),
			                  span_of(""), NULL, error);
		free(path);
	}
	manifest_finish(&found);
	manifest_finish(&files);
	strv_finish(&patterns);
	return fetched;
}

/* It reads objects from the store and from the user's repository, and is as shallow as that. */
static bool create_incoming(struct branch_job *self, const char *top, struct error *error)
{
	const char *directory = self->incoming.directory, *common = self->repository.common_folder;
	char *alternates = path_join(directory, "objects/info/alternates"),
	     *their_shallow = path_join(common, "shallow"),
	     *shallow = path_join(directory, "shallow");
	struct buffer folders = {0}, boundary = {0};
	buffer_printf(&folders, "%s/objects\n%s/objects\n", self->job.store.git.directory, common);
	bool created =
		directory_create(top, S_IRWXU, error) &&
		git_run(&self->incoming,
	                GIT_ARGUMENTS("init", "--quiet", "--bare", "--template=", "--object-format",
	                              self->repository.format),
	                span_of(""), NULL, error) &&
		file_replace_unsynced(alternates, buffer_span(&folders), S_IRUSR, error) &&
		(!file_read(their_shallow, BUNDLE_MAX_LENGTH, &boundary, error) ||
	         file_replace_unsynced(shallow, buffer_span(&boundary), S_IRUSR, error));
	buffer_finish(&folders);
	buffer_finish(&boundary);
	free(alternates);
	free(their_shallow);
	free(shallow);
	return created;
}

/* What the copy's tree leaves out, or holds as plain files though it is a repository of its own. */
static bool is_beyond_tree(const struct side_listing *listing, const struct file_change *change,
                           const json_t *submodules)
{
	char *path = xstrdup(change->path), *slash;
	bool beyond = false;
	do {
		const struct entry *entry = listing_find(listing, path);
		char *inner = path_join(path, ".git");
		beyond = (entry && (entry->type == ENTRY_OTHER || entry->type == ENTRY_MISSING)) ||
		         json_object_get(submodules, path) ||
		         (change->kind == FILE_ADDED && listing_find(listing, inner));
		free(inner);
		if ((slash = strrchr(path, '/')))
			*slash = '\0';
	} while (!beyond && slash);
	free(path);
	return beyond;
}

/*
 * Under Git LFS or a conversion of line ends, a clean file differs from its blob, and in a sparse
 * checkout it is absent. Those that the sandbox has not touched are added to `clean`.
 */
static bool find_clean(struct branch_job *self, const struct file_changes *differences,
                       json_t *clean, struct error *error)
{
	struct copy_job *job = &self->job;
	struct file_changes edits = {0};
	struct object_id copied = record_id(job->store.record, "copied");
	bool found = trees_compare(&job->store.git, &copied, &job->sandbox.listing.tree,
	                           COMPARE_PATHS, &edits, error);
	json_t *edited = json_object();
	for (size_t i = 0; i < edits.count; i++)
		json_object_set_new_nocheck(edited, edits.items[i].path, json_true());

	const char *sparse = repository_setting(&self->repository, "core.sparsecheckout");
	struct buffer paths = {0}, output = {0};
	for (size_t i = 0; i < differences->count; i++) {
		const struct file_change *change = &differences->items[i];
		if (json_object_get(edited, change->path))
			continue;
		if (change->kind == FILE_MODIFIED)
			buffer_append(&paths, change->path, strlen(change->path) + 1);
		else if (change->kind == FILE_DELETED && sparse && strcmp(sparse, "true") == 0)
			json_object_set_new_nocheck(clean, change->path, json_true());
	}
	found = found &&
	        (paths.length == 0 || git_run(&self->users,
	                                      WITHOUT_HOOKS("-C", job->yours.path, "check-attr",
	                                                    "--stdin", "-z", "filter", "eol"),
	                                      buffer_span(&paths), &output, error));
	for (struct span rest = buffer_span(&output); rest.length > 0;) {
		const char *path = git_next_field(&rest), *attribute = git_next_field(&rest),
			   *value = git_next_field(&rest);
		if (strcmp(attribute, "eol") == 0 ? strcmp(value, "crlf") == 0
		                                  : !span_starts_with(span_of(value), "uns"))
			json_object_set_new_nocheck(clean, path, json_true());
	}
	buffer_finish(&paths);
	buffer_finish(&output);
	json_decref(edited);
	file_changes_finish(&edits);
	return found;
}

/* `*tree` is that of HEAD, and gets what `git add --all` would. */
static bool add_uncommitted(struct branch_job *self, struct object_id *tree, struct error *error)
{
	const struct side_listing *listing = &self->job.sandbox.listing;
	struct file_changes differences = {0}, work = {0};
	json_t *submodules = json_object(), *clean = json_object();
	bool added = trees_compare(&self->incoming, tree, &listing->tree, COMPARE_PATHS,
	                           &differences, error) &&
	             find_clean(self, &differences, clean, error);
	for (size_t i = 0; i < differences.count; i++) {
		if (differences.items[i].old_mode == GIT_MODE_SUBMODULE)
			json_object_set_new_nocheck(submodules, differences.items[i].path,
			                            json_true());
	}
	for (size_t i = 0; i < differences.count; i++) {
		const struct file_change *change = &differences.items[i];
		if (!json_object_get(clean, change->path) &&
		    !is_beyond_tree(listing, change, submodules))
			file_changes_add(&work, change);
	}
	self->result.has_uncommitted = work.count > 0;
	added = added && tree_edit(&self->incoming, tree, &work, false, error);
	json_decref(submodules);
	json_decref(clean);
	file_changes_finish(&differences);
	file_changes_finish(&work);
	return added;
}

static bool commit(struct branch_job *self, const struct object_id *tree, struct error *error)
{
	struct buffer identity = {0}, text = {0};
	buffer_printf(&text, "tree %s\n", tree->hex);
	if (self->head.hex[0])
		buffer_printf(&text, "parent %s\n", self->head.hex);
	bool made =
		git_run(&self->users, GIT_ARGUMENTS("var", "GIT_COMMITTER_IDENT"), span_of(""),
	                &identity, error) ||
		git_run(&self->incoming,
	                GIT_ARGUMENTS("-c", "user.name=dunemux", "-c",
	                              "user.email=dunemux@localhost", "var", "GIT_COMMITTER_IDENT"),
	                span_of(""), &identity, error);
	buffer_printf(&text, "author %scommitter %s\nUncommitted work from sandbox %s\n",
	              buffer_text(&identity), buffer_text(&identity), self->job.ref.name);
	made = made && run_for_id(&self->incoming,
	                          GIT_ARGUMENTS("hash-object", "-t", "commit", "-w", "--stdin"),
	                          buffer_span(&text), &self->head, error);
	buffer_finish(&identity);
	buffer_finish(&text);
	return made;
}

static bool make_tip(struct branch_job *self, struct error *error)
{
	char *peeled = xasprintf("%s^{commit}^{tree}", self->head.hex);
	struct object_id tree;
	bool made = run_for_id(&self->incoming,
	                       self->head.hex[0] ? GIT_ARGUMENTS("rev-parse", "--verify", peeled)
	                                         : GIT_ARGUMENTS("mktree"),
	                       span_of(""), &tree, error) &&
	            add_uncommitted(self, &tree, error) &&
	            ((self->head.hex[0] && !self->result.has_uncommitted) ||
	             commit(self, &tree, error)) &&
	            git_run(&self->incoming,
	                    GIT_ARGUMENTS("update-ref", "refs/heads/tip", self->head.hex),
	                    span_of(""), NULL, error);
	free(peeled);
	return made;
}

static bool hand_over(struct branch_job *self, const char *ref, struct error *error)
{
	struct buffer count = {0};
	bool handed =
		git_run(&self->users,
	                WITHOUT_HOOKS("-c", "fetch.fsckObjects=true", "-c",
	                              "protocol.file.allow=always", "fetch", "--quiet", "--no-tags",
	                              "--no-recurse-submodules", "--no-write-fetch-head",
	                              "--no-auto-gc", self->incoming.directory, "refs/heads/tip"),
	                span_of(""), NULL, error) &&
		git_run(&self->users,
	                GIT_ARGUMENTS("rev-list", "--count", self->head.hex, "--not", "--all"),
	                span_of(""), &count, error) &&
		git_run(&self->users,
	                WITHOUT_HOOKS("update-ref", "-m", "dunemux apply", ref, self->head.hex, ""),
	                span_of(""), NULL, error);
	self->result.commits = strtoul(buffer_text(&count), NULL, 10);
	buffer_finish(&count);
	return handed;
}

static bool make_branch(struct copy_job *job, struct error *error)
{
	struct branch_job *self = (struct branch_job *)job;
	if (!copy_job_open(job, COPY_CHANGE, error) ||
	    !repository_find(job->thread, job->yours.path, &self->repository, error))
		return false;
	char *ref = xasprintf("refs/heads/%s", self->name),
	     *top = path_join(job->store.path, "incoming"), *directory = path_join(top, ".git");
	self->users = (struct git){job->thread, self->repository.git_folder, .is_users = true};
	self->incoming = (struct git){job->thread, directory};
	remove_recursively(top, NULL, NULL, &(struct error){0});
	bool made = check_name(self, ref, error) && copy_job_scan_awake(job, NULL, error) &&
	            read_head(self, error) && create_incoming(self, top, error) &&
	            fetch_objects(self, top, error) && make_tip(self, error) &&
	            hand_over(self, ref, error);
	remove_recursively(top, NULL, NULL, &(struct error){0});
	free(directory);
	free(top);
	free(ref);
	record_set_id(job->store.record, "branched", &job->sandbox.listing.tree);
	return made && store_save(&job->store, error);
}

static void report(struct copy_job *job, const struct error *error)
{
	struct branch_job *self = (struct branch_job *)job;
	self->done(job->context, error, error ? NULL : &self->result);
}

static void release(struct copy_job *job)
{
	struct branch_job *self = (struct branch_job *)job;
	repository_finish(&self->repository);
	free(self->name);
}

void client_apply_to_branch(struct client *client, struct scope *scope,
                            const struct sandbox_ref *sandbox, const char *name, branch_done *done,
                            void *context)
{
	static const struct copy_job_type type = {make_branch, report, release};
	struct branch_job *self = copy_job_create(client, sandbox, sizeof(*self), &type, context);
	self->name = xstrdup(name);
	self->done = done;
	copy_job_start(&self->job, scope);
}
