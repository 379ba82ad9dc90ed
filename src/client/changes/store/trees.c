#include "client/changes/store/trees.h"

#include <stdlib.h>
#include <string.h>

/* ":OLD_MODE NEW_MODE OLD_ID NEW_ID LETTER", and then one path, or two for a rename. */
static void take_change(struct span *output, struct file_changes *changes)
{
	struct file_change change = {0};
	char *rest;
	change.old_mode = (unsigned)strtoul(git_next_field(output) + 1, &rest, 8);
	change.new_mode = (unsigned)strtoul(rest, &rest, 8);
	struct span ids = span_after(span_of(rest), 1);
	change.old_id = object_id_at(ids.data);
	size_t width = strlen(change.old_id.hex) + 1;
	change.new_id = object_id_at(span_after(ids, width).data);
	char letter = *span_after(ids, 2 * width).data;
	change.kind = letter == 'A'   ? FILE_ADDED
	              : letter == 'D' ? FILE_DELETED
	              : letter == 'R' ? FILE_RENAMED
	                              : FILE_MODIFIED;
	change.old_path = (char *)git_next_field(output);
	change.path = letter == 'R' ? (char *)git_next_field(output) : change.old_path;
	file_changes_add(changes, &change);
}

/* "ADDED\tREMOVED\tPATH", with "-" for a binary file. A rename's two paths follow. */
static void take_counts(struct span *output, struct file_change *change)
{
	const char *counts = git_next_field(output);
	char *rest;
	change->is_binary = counts[0] == '-';
	change->added = strtoul(counts, &rest, 10);
	change->removed = strtoul(rest, NULL, 10);
	for (int i = 0; change->kind == FILE_RENAMED && i < 2; i++)
		git_next_field(output);
}

bool trees_compare(const struct git *git, const struct object_id *from, const struct object_id *to,
                   unsigned how, struct file_changes *changes, struct error *error)
{
	if (object_id_equals(from, to))
		return true;
	struct buffer output = {0};
	bool compared = git_run(git,
	                        GIT_ARGUMENTS("diff-tree", "-r", "-z", "--raw",
	                                      how & COMPARE_LINES ? "--numstat" : "--raw",
	                                      how & COMPARE_RENAMES ? "-M" : "--no-renames",
	                                      from->hex, to->hex),
	                        span_of(""), &output, error);
	struct span rest = buffer_span(&output);
	size_t next = changes->count;
	while (compared && span_starts_with(rest, ":"))
		take_change(&rest, changes);
	while (rest.length > 0 && next < changes->count)
		take_counts(&rest, &changes->items[next++]);
	buffer_finish(&output);
	return compared;
}

bool trees_patch(const struct git *git, const struct object_id *from, const struct object_id *to,
                 const struct strv *paths, bool is_complete, struct buffer *patch,
                 struct error *error)
{
	struct strv arguments = {0};
	strv_extend(&arguments, GIT_ARGUMENTS("diff-tree", "-M", is_complete ? "--binary" : "-p",
	                                      "--abbrev=12", from->hex, to->hex, "--"));
	strv_extend(&arguments, strv_items(paths));
	bool made = git_run(git, strv_items(&arguments), span_of(""), patch, error);
	strv_finish(&arguments);
	return made;
}

static void add_commit(struct buffer *out, const char *branch, const struct object_id *tree,
                       bool has_parent)
{
	buffer_printf(out,
	              "commit refs/heads/%s\ncommitter <> 0 +0000\ndata 0\n%sM 040000 %s \"\"\n\n",
	              branch, has_parent ? "from refs/heads/base\n" : "", tree->hex);
}

/* Git merges commits, and names their branches in the markers. */
static bool make_branches(const struct git *git, const struct tree_merge *merge,
                          struct error *error)
{
	struct buffer commits = {0};
	add_commit(&commits, "base", &merge->base, false);
	add_commit(&commits, merge->our_name, &merge->ours, true);
	add_commit(&commits, merge->their_name, &merge->theirs, true);
	bool made = git_run(git, GIT_ARGUMENTS("fast-import", "--quiet", "--force"),
	                    buffer_span(&commits), NULL, error);
	buffer_finish(&commits);
	return made;
}

bool trees_merge(const struct git *git, const struct tree_merge *merge, struct object_id *merged,
                 struct strv *conflicts, struct error *error)
{
	enum {
		STATUS_CONFLICT = 1,
		STATUS_UNKNOWN_OPTION = 129,
	};
	bool is_ours_unchanged = object_id_equals(&merge->ours, &merge->base);
	*merged = is_ours_unchanged ? merge->theirs : merge->ours;
	if (is_ours_unchanged || object_id_equals(&merge->theirs, &merge->base) ||
	    object_id_equals(&merge->theirs, &merge->ours))
		return true;
	if (!make_branches(git, merge, error))
		return false;

	struct git_process process;
	git_start(&process, git,
	          GIT_ARGUMENTS("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages",
	                        merge->our_name, merge->their_name));
	struct buffer output = {0};
	git_finish(&process, &output, error);
	struct span rest = buffer_span(&output);
	*merged = object_id_at(git_next_field(&rest));
	for (const char *path; *(path = git_next_field(&rest));)
		strv_push(conflicts, path);
	buffer_finish(&output);
	/* As when a folder was renamed to two others: git blames no one file. */
	if (process.status == STATUS_CONFLICT && conflicts->count == 0)
		strv_push(conflicts, ".");
	if (process.status == STATUS_UNKNOWN_OPTION)
		error_advise(error, "merging needs git 2.38 or later on this machine");
	return merged->hex[0] && (process.status == 0 || process.status == STATUS_CONFLICT);
}
