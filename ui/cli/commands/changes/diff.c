#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands/changes/reporting.h"
#include "cli/table.h"

static void print_json(const struct changes *changes)
{
	json_t *array = json_array();
	for (size_t i = 0; i < changes->files.count; i++) {
		const struct file_change *file = &changes->files.items[i];
		json_array_append_new(
			array,
			json_pack("{s:o, s:s, s:o, s:I, s:I, s:b}", "path",
		                  output_json_text(file->path), "change",
		                  file_change_kind_name(file->kind), "old_path",
		                  output_json_text(file->kind == FILE_RENAMED ? file->old_path
		                                                              : NULL),
		                  "added", (json_int_t)file->added, "removed",
		                  (json_int_t)file->removed, "binary", file->is_binary));
	}
	output_json(array);
}

static void print_counts(const struct changes *changes)
{
	struct table table = {.columns = 4};
	for (size_t i = 0; i < changes->files.count; i++) {
		const struct file_change *file = &changes->files.items[i];
		bool is_renamed = file->kind == FILE_RENAMED;
		table_add(&table, EMPHASIS_FAINT, "%s", file_change_kind_name(file->kind));
		if (file->is_binary) {
			table_add(&table, EMPHASIS_NONE, "binary");
			table_add(&table, EMPHASIS_NONE, "%s", "");
		} else {
			table_add(&table, EMPHASIS_GOOD, "+%zu", file->added);
			table_add(&table, EMPHASIS_BAD, "-%zu", file->removed);
		}
		table_add(&table, EMPHASIS_NONE, "%s%s%s", is_renamed ? file->old_path : "",
		          is_renamed ? " => " : "", file->path);
	}
	table_print(&table);
	if (changes->files.count > 0)
		output_line("%zu %s changed, +%zu -%zu", COUNTED(changes->files.count, "file"),
		            changes->added, changes->removed);
}

/* Tabs stay. Every other control character is spelled out, a NUL too. */
static void print_line(struct span line, enum emphasis emphasis)
{
	char *text = memcpy(xcalloc(line.length + 1, 1), line.data, line.length);
	for (size_t at = 0; at < line.length; at++) {
		size_t length = strcspn(text + at, "\t");
		bool is_tab = text[at + length] == '\t';
		text[at + length] = '\0';
		output_text(stdout, emphasis, text + at);
		if ((at += length) < line.length)
			fputs(is_tab ? "\t" : "\\x00", stdout);
	}
	putchar('\n');
	free(text);
}

static void print_for_reading(struct span patch)
{
	bool in_hunk = false, in_binary = false;
	while (patch.length > 0) {
		const char *end = memchr(patch.data, '\n', patch.length);
		struct span line = end ? span_first(patch, (size_t)(end - patch.data)) : patch;
		patch = span_after(patch, line.length + 1);
		if (span_starts_with(line, "diff --git "))
			in_hunk = in_binary = false;
		if (in_binary)
			continue;
		in_binary = span_equals(line, "GIT binary patch");
		in_hunk |= span_starts_with(line, "@@");
		print_line(in_binary ? span_of("Binary files differ") : line,
		           !in_hunk                      ? EMPHASIS_STRONG
		           : span_starts_with(line, "+") ? EMPHASIS_GOOD
		           : span_starts_with(line, "-") ? EMPHASIS_BAD
		           : span_starts_with(line, " ") ? EMPHASIS_NONE
		                                         : EMPHASIS_FAINT);
	}
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	const char *from = arguments_value(arguments, "from"),
		   *to = arguments_value(arguments, "to");
	bool as_json = arguments_has(arguments, "json");
	struct changes_request request = {.with_patch =
	                                          !as_json && !arguments_has(arguments, "stat")};
	struct changes changes = {0};
	if ((from && !read_checkpoint_number(from, 0, &request.from, error)) ||
	    (to && !read_checkpoint_number(to, 1, &request.to, error)) ||
	    !await_changes(invocation, &request, &changes, error))
		return false;
	if (as_json)
		print_json(&changes);
	else if (changes.files.count == 0)
		output_remark("no changes");
	else if (!request.with_patch)
		print_counts(&changes);
	else if (isatty(STDOUT_FILENO))
		print_for_reading(buffer_span(&changes.patch));
	else
		fwrite(buffer_text(&changes.patch), 1, changes.patch.length, stdout);
	changes_finish(&changes);
	return true;
}

static const struct flag flags[] = {
	{"stat", 0, NULL, "only name the files, and count their lines"},
	{"from", 0, "N", "since this checkpoint"},
	{"to", 0, "N", "up to this checkpoint, and not up to now"},
	{"json", 0, NULL, "list the files as JSON"},
	{0},
};

const struct command command_diff = {
	.name = "diff",
	.operands = "SANDBOX [PATH...]",
	.summary = "Show what a sandbox has changed in your project",
	.details =
		"For a sandbox made with --copy, all that was not applied yet, committed or not.\n"
		"Under --dir, all that changed since it started. It is a patch for `git apply`.\n"
		"\n"
		"  dunemux diff try-1 --stat\n"
		"  dunemux diff try-1 --from 3 --to 4 src\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run,
};
