/*
 * Bringing a sandbox's commits to a branch of the user's: client_apply_to_branch. A submodule that
 * has new work gets a branch of the same name, which the branch around it points to.
 */
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "base/paths.h"
#include "base/text.h"
#include "client/changes/incoming.h"
#include "client/changes/merge.h"
#include "client/changes/store/tree_writer.h"
#include "client/changes/store/trees.h"
#include "tree/name.h"
#include "tree/removal.h"

enum {
	GIT_MODE_SUBMODULE = 0160000
};

/* A tracked hooks folder may hold what an earlier apply brought from the sandbox. */
#define WITHOUT_HOOKS(...) \
	GIT_ARGUMENTS("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", __VA_ARGS__)

struct branch_job {
	struct copy_job job;
	char *name, *ref;
	char *scratch;    /* the folder for incoming repositories */
	struct list tips; /* the project's comes first */
	struct branch_result result;
	branch_done *done;
};

/* What the branch is to be in one repository: the project's own, or a submodule's. */
struct branch_tip {
	struct list link;
	struct branch_job *branch;
	char *folder; /* the user's */
	struct git users;
	struct incoming incoming; /* its `head` ends as the tip */
	size_t commits;           /* that the user does not have */
	bool has_uncommitted;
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

static bool check_name(const struct branch_tip *self, struct error *error)
{
	const char *name = self->branch->name, *ref = self->branch->ref;
	if (!self->users.directory) {
		error_set(error, ERROR_UNSUPPORTED, "%s is not the top of a git repository",
		          self->folder);
		return error_advise(error, "apply the changes to its files: leave out --branch");
	}
	if (name[0] == '-' || !git_run(&self->users, GIT_ARGUMENTS("check-ref-format", ref),
	                               span_of(""), NULL, error))
		return error_set(error, ERROR_USAGE, "git does not take \"%s\" as a branch's name",
		                 name);
	if (!git_run(&self->users, GIT_ARGUMENTS("show-ref", "--verify", ref), span_of(""), NULL,
	             error))
		return true;
	error_set(error, ERROR_CONFLICT, "there is a branch \"%s\" already in %s", name,
	          self->folder);
	return error_advise(error, "choose another name, or delete it first");
}

/* What the copy's tree leaves out, or holds as plain files though it is a repository of its own. */
static bool is_beyond_tree(const struct incoming *incoming, const struct file_change *change)
{
	const struct side_listing *listing = &incoming->job->sandbox.listing;
	char *path = xasprintf("%s%s", incoming->prefix, change->path), *slash;
	bool beyond = false;
	do {
		const struct entry *entry = listing_find(listing, path);
		char *inner = path_join(path, ".git");
		beyond = (entry && (entry->type == ENTRY_OTHER || entry->type == ENTRY_MISSING)) ||
		         (change->kind == FILE_ADDED && listing_find(listing, inner));
		free(inner);
		if ((slash = strrchr(path + strlen(incoming->prefix), '/')))
			*slash = '\0';
	} while (!beyond && slash);
	free(path);
	return beyond;
}

/*
 * Under Git LFS or a conversion of line ends, a clean file differs from its blob, and in a sparse
 * checkout it is absent. Those that the sandbox has not touched are added to `clean`.
 */
static bool find_clean(struct branch_tip *self, const struct file_changes *differences,
                       const json_t *edited, json_t *clean, struct error *error)
{
	const char *sparse = repository_setting(&self->incoming.repository, "core.sparsecheckout");
	struct buffer paths = {0}, output = {0};
	for (size_t i = 0; i < differences->count; i++) {
		const struct file_change *change = &differences->items[i];
		if (json_object_get(edited, change->path))
			continue;
		if (change->kind == FILE_MODIFIED)
			buffer_append(&paths, change->path, strlen(change->path) + 1);
		else if (change->kind == FILE_DELETED && sparse && strcmp(sparse, "true") == 0)
			name_set_add(clean, change->path);
	}
	bool found = (paths.length == 0 || git_run(&self->users,
	                                           WITHOUT_HOOKS("-C", self->folder, "check-attr",
	                                                         "--stdin", "-z", "filter", "eol"),
	                                           buffer_span(&paths), &output, error));
	for (struct span rest = buffer_span(&output); rest.length > 0;) {
		const char *path = git_next_field(&rest), *attribute = git_next_field(&rest),
			   *value = git_next_field(&rest);
		if (strcmp(attribute, "eol") == 0 ? strcmp(value, "crlf") == 0
		                                  : !span_starts_with(span_of(value), "uns"))
			name_set_add(clean, path);
	}
	buffer_finish(&paths);
	buffer_finish(&output);
	return found;
}

/* Narrows a tree of the whole project to this repository's folder. */
static bool narrow(const struct incoming *incoming, struct object_id *tree, struct error *error)
{
	char *name = xasprintf("%s:%s", tree->hex, incoming->prefix);
	bool narrowed =
		run_for_id(&incoming->git, GIT_ARGUMENTS("rev-parse", "--verify", name),
	                   span_of(""), tree, error) ||
		run_for_id(&incoming->git, GIT_ARGUMENTS("mktree"), span_of(""), tree, error);
	free(name);
	return narrowed;
}

/* `name` is below the project, or NULL for the project itself. The job owns the result. */
static struct branch_tip *add_tip(struct branch_job *branch, const char *name, struct error *error)
{
	struct copy_job *job = &branch->job;
	struct branch_tip *tip = xmalloc(sizeof(*tip));
	*tip = (struct branch_tip){.branch = branch,
	                           .folder = name ? path_join(job->yours.path, name)
	                                          : xstrdup(job->yours.path),
	                           .incoming = {job, name ? xasprintf("%s/", name) : xstrdup("")}};
	list_append(&branch->tips, &tip->link);
	if (!repository_find(job->thread, tip->folder, &tip->incoming.repository, error))
		return NULL;
	tip->users =
		(struct git){job->thread, tip->incoming.repository.git_folder, .is_users = true};
	return tip;
}

/* The sandbox chose the name, and may have had a link applied there that leads anywhere. */
static bool is_copied_submodule(const struct copy_job *job, const char *name)
{
	char *git_name = path_join(name, ".git"), *path = path_join(job->yours.path, name),
	     *real = realpath(path, NULL);
	const struct entry *git = listing_find(&job->sandbox.listing, git_name);
	bool is_copied = git && git->target_type == ENTRY_DIRECTORY && text_equals(real, path);
	free(real);
	free(path);
	free(git_name);
	return is_copied;
}

static bool make_tip(struct branch_tip *self, struct error *error);

/* Points the submodule's `link` at its own tip. It leaves `new_id` none if it cannot have one. */
static bool follow_submodule(struct branch_tip *self, struct file_change *link, struct error *error)
{
	char *name = xasprintf("%s%s", self->incoming.prefix, link->path);
	struct branch_tip *inner = NULL;
	bool followed = !is_copied_submodule(self->incoming.job, name) ||
	                (inner = add_tip(self->branch, name, error));
	free(name);
	link->kind = FILE_MODIFIED;
	link->new_mode = GIT_MODE_SUBMODULE;
	link->new_id = (struct object_id){0};
	if (!inner ||
	    !text_equals(inner->incoming.repository.format, self->incoming.repository.format))
		return followed;
	followed = make_tip(inner, error) && (inner->commits == 0 || check_name(inner, error));
	link->new_id = inner->incoming.head;
	return followed;
}

/* Adds to `work` what `git add --all` would, and to `skipped` the paths that no branch gets. */
static bool choose_work(struct branch_tip *self, const struct file_changes *differences,
                        const json_t *clean, struct file_changes *work, json_t *skipped,
                        struct error *error)
{
	json_t *submodules = json_object();
	bool chosen = true;
	for (size_t i = 0; chosen && i < differences->count; i++) {
		struct file_change link = differences->items[i];
		if (link.old_mode != GIT_MODE_SUBMODULE)
			continue;
		name_set_add(submodules, link.path);
		chosen = follow_submodule(self, &link, error);
		if (!link.new_id.hex[0])
			name_set_add(skipped, link.path);
		else if (!object_id_equals(&link.old_id, &link.new_id))
			file_changes_add(work, &link);
	}
	for (size_t i = 0; i < differences->count; i++) {
		const struct file_change *change = &differences->items[i];
		if (json_object_get(clean, change->path) ||
		    name_set_covers(submodules, change->path))
			continue;
		if (is_beyond_tree(&self->incoming, change))
			name_set_add(skipped, change->path);
		else
			file_changes_add(work, change);
	}
	json_decref(submodules);
	return chosen;
}

/* `*tree` is that of HEAD, and gets the work that is not committed. */
static bool add_uncommitted(struct branch_tip *self, struct object_id *tree, struct error *error)
{
	const struct incoming *incoming = &self->incoming;
	struct object_id copied = record_id(incoming->job->store.record, "copied"),
			 files = incoming->job->sandbox.listing.tree;
	struct file_changes edits = {0}, differences = {0}, work = {0};
	json_t *edited = json_object(), *clean = json_object(), *skipped = json_object();
	bool added =
		narrow(incoming, &copied, error) && narrow(incoming, &files, error) &&
		trees_compare(&incoming->git, &copied, &files, COMPARE_PATHS, &edits, error) &&
		trees_compare(&incoming->git, tree, &files, COMPARE_PATHS, &differences, error);
	for (size_t i = 0; i < edits.count; i++)
		name_set_add(edited, edits.items[i].path);
	added = added && find_clean(self, &differences, edited, clean, error) &&
	        choose_work(self, &differences, clean, &work, skipped, error) &&
	        tree_edit(&incoming->git, tree, &work, false, error);
	self->has_uncommitted = work.count > 0;
	for (size_t i = 0; i < edits.count; i++) {
		if (name_set_covers(skipped, edits.items[i].path))
			strv_pushf(&self->branch->result.left_out, "%s%s", incoming->prefix,
			           edits.items[i].path);
	}
	json_decref(edited);
	json_decref(clean);
	json_decref(skipped);
	file_changes_finish(&edits);
	file_changes_finish(&differences);
	file_changes_finish(&work);
	return added;
}

static bool commit(struct branch_tip *self, const struct object_id *tree, struct error *error)
{
	struct buffer identity = {0}, text = {0};
	buffer_printf(&text, "tree %s\n", tree->hex);
	if (self->incoming.head.hex[0])
		buffer_printf(&text, "parent %s\n", self->incoming.head.hex);
	bool made =
		git_run(&self->users, GIT_ARGUMENTS("var", "GIT_COMMITTER_IDENT"), span_of(""),
	                &identity, error) ||
		git_run(&self->incoming.git,
	                GIT_ARGUMENTS("-c", "user.name=dunemux", "-c",
	                              "user.email=dunemux@localhost", "var", "GIT_COMMITTER_IDENT"),
	                span_of(""), &identity, error);
	buffer_printf(&text, "author %scommitter %s\nUncommitted work from sandbox %s\n",
	              buffer_text(&identity), buffer_text(&identity), self->incoming.job->ref.name);
	made = made && run_for_id(&self->incoming.git,
	                          GIT_ARGUMENTS("hash-object", "-t", "commit", "-w", "--stdin"),
	                          buffer_span(&text), &self->incoming.head, error);
	buffer_finish(&identity);
	buffer_finish(&text);
	return made;
}

static bool hand_over(struct branch_tip *self, struct error *error)
{
	const char *tip = self->incoming.head.hex;
	struct buffer count = {0};
	bool handed =
		git_run(&self->incoming.git, GIT_ARGUMENTS("update-ref", "refs/heads/tip", tip),
	                span_of(""), NULL, error) &&
		git_run(&self->users,
	                WITHOUT_HOOKS("-c", "fetch.fsckObjects=true", "-c",
	                              "protocol.file.allow=always", "fetch", "--quiet", "--no-tags",
	                              "--no-recurse-submodules", "--no-write-fetch-head",
	                              "--no-auto-gc", self->incoming.git.directory,
	                              "refs/heads/tip"),
	                span_of(""), NULL, error) &&
		git_run(&self->users, GIT_ARGUMENTS("rev-list", "--count", tip, "--not", "--all"),
	                span_of(""), &count, error);
	self->commits = strtoul(buffer_text(&count), NULL, 10);
	buffer_finish(&count);
	return handed;
}

/* Afterwards the user's repository has the tip's objects, and as yet no branch. */
static bool make_tip(struct branch_tip *self, struct error *error)
{
	struct incoming *incoming = &self->incoming;
	if (!incoming_fetch(incoming, self->branch->scratch, error))
		return false;
	char *peeled = xasprintf("%s^{commit}^{tree}", incoming->head.hex);
	struct object_id tree;
	bool made =
		run_for_id(&incoming->git,
	                   incoming->head.hex[0] ? GIT_ARGUMENTS("rev-parse", "--verify", peeled)
	                                         : GIT_ARGUMENTS("mktree"),
	                   span_of(""), &tree, error) &&
		add_uncommitted(self, &tree, error) &&
		((incoming->head.hex[0] && !self->has_uncommitted) || commit(self, &tree, error)) &&
		hand_over(self, error);
	free(peeled);
	return made;
}

static bool name_tips(struct branch_job *self, const struct branch_tip *top, struct error *error)
{
	LIST_FOR_EACH (struct branch_tip, tip, &self->tips, link) {
		if (tip != top && tip->commits == 0)
			continue;
		if (!git_run(&tip->users,
		             WITHOUT_HOOKS("update-ref", "-m", "dunemux apply", self->ref,
		                           tip->incoming.head.hex, ""),
		             span_of(""), NULL, error))
			return false;
		if (tip != top)
			strv_push(&self->result.submodules, tip->incoming.prefix);
	}
	self->result.commits = top->commits;
	self->result.has_uncommitted = top->has_uncommitted;
	return true;
}

static bool make_branch(struct copy_job *job, struct error *error)
{
	struct branch_job *self = (struct branch_job *)job;
	if (!copy_job_open(job, COPY_CHANGE, error))
		return false;
	self->scratch = path_join(job->store.path, "incoming");
	remove_recursively(self->scratch, NULL, NULL, &(struct error){0});
	struct branch_tip *top = add_tip(self, NULL, error);
	bool made = top && check_name(top, error) && copy_job_scan_awake(job, NULL, error) &&
	            make_tip(top, error) && name_tips(self, top, error);
	remove_recursively(self->scratch, NULL, NULL, &(struct error){0});
	if (self->result.left_out.count == 0)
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
	LIST_FOR_EACH (struct branch_tip, tip, &self->tips, link) {
		incoming_finish(&tip->incoming);
		free(tip->folder);
		free(tip);
	}
	strv_finish(&self->result.submodules);
	strv_finish(&self->result.left_out);
	free(self->scratch);
	free(self->name);
	free(self->ref);
}

void client_apply_to_branch(struct client *client, struct scope *scope,
                            const struct sandbox_ref *sandbox, const char *name, branch_done *done,
                            void *context)
{
	static const struct copy_job_type type = {make_branch, report, release};
	struct branch_job *self = copy_job_create(client, sandbox, sizeof(*self), &type, context);
	self->name = xstrdup(name);
	self->ref = xasprintf("refs/heads/%s", name);
	list_init(&self->tips);
	self->done = done;
	copy_job_start(&self->job, scope);
}
