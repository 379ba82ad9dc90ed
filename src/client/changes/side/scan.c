/* Listing a side, and comparing each folder with what it held before. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/text.h"
#include "client/changes/side/names.h"
#include "client/changes/side/side.h"
#include "client/changes/store/tree_writer.h"
#include "tree/diff.h"
#include "tree/name.h"
#include "tree/walk.h"

enum {
	UNREADABLE_KEPT = 100,
	/* Where asking costs no round trip, so that a large level is never held twice. */
	NEW_FOLDERS_AT_ONCE = 256,
};

/* The number is the version of its format. */
static char *listing_path(const struct copy_side *side)
{
	return xasprintf("%s/%s-listing-1", side->store->path, side->name);
}

struct side_listing *side_listing(struct copy_side *side)
{
	if (side->listing.count == 0) {
		char *path = listing_path(side);
		listing_load(&side->listing, path);
		free(path);
	}
	return &side->listing;
}

bool side_save_listing(struct copy_side *side, struct error *error)
{
	char *path = listing_path(side);
	bool saved = listing_save(&side->listing, path, error);
	free(path);
	return saved;
}

void side_forget_listing(struct copy_side *side, bool is_wrong)
{
	char *path = listing_path(side);
	if (is_wrong)
		unlink(path);
	free(path);
	listing_finish(&side->listing);
	strv_finish(&side->unreadable);
}

void side_note_unreadable(struct copy_side *side, struct entry *entry)
{
	entry->type = ENTRY_MISSING;
	listing_parent(&side->listing, entry->name)->digest = 0;
	if (side->unreadable.count < UNREADABLE_KEPT)
		strv_push(&side->unreadable, entry->name);
}

/* Makes the entry on the way to `path` match nothing. If there is none, its name joins `unlisted`.
 */
static void outdate(struct side_listing *listing, const char *path, json_t *unlisted)
{
	struct listed_folder *folder = listing_parent(listing, path);
	if (!folder) {
		char *above = path_dirname(path);
		outdate(listing, above, unlisted);
		free(above);
		return;
	}
	folder->digest = 0;
	struct entry *entry = listing_find(listing, path);
	if (entry)
		entry->size = SIZE_UNKNOWN;
	else
		name_set_add(unlisted, path);
}

bool side_note_written(struct copy_side *side, const struct file_changes *changes,
                       struct error *error)
{
	struct side_listing *listing = &side->listing;
	json_t *unlisted = json_object(), *ignored;
	for (size_t i = 0; i < changes->count; i++)
		outdate(listing, changes->items[i].path, unlisted);
	const char *name;
	json_object_foreach (unlisted, name, ignored)
		manifest_add(&listing_parent(listing, name)->entries,
		             &(struct entry){(char *)name, ENTRY_FILE, SIZE_UNKNOWN});
	json_decref(unlisted);
	for (size_t i = 0; i < listing->count; i++) {
		if (listing->folders[i]->digest == 0)
			manifest_sort(&listing->folders[i]->entries);
	}
	return tree_edit(&side->store->git, &listing->tree, changes, false, error) &&
	       side_save_listing(side, error);
}

/* Leaves a folder and all below it out of this scan; and with `is_gone`, out of the listing. */
static void pass_over(struct side_listing *listing, const char *name, bool is_gone)
{
	struct listed_folder *folder = listing_folder(listing, name);
	if (!folder)
		return;
	folder->is_asked = false;
	const struct manifest *entries = listing_entries(folder);
	for (size_t i = 0; i < entries->count; i++)
		pass_over(listing, entries->items[i].name, is_gone);
	folder->is_gone = is_gone;
}

static bool is_left_out(const struct scan *scan, const struct entry *before,
                        const struct entry *after)
{
	if (before && before->type == after->type && after->type != ENTRY_MISSING)
		return after->type == ENTRY_OTHER;
	return after->type == ENTRY_OTHER || name_is_plumbing(after->name) ||
	       name_may_be_git(after->name) ||
	       record_has_path(scan->side->store->record, "barred", after->name) ||
	       ignore_rules_match(scan->rules, after->name,
	                          after->type == ENTRY_DIRECTORY || after->type == ENTRY_MISSING);
}

static void note_file(struct scan *scan, const struct entry *before, struct entry *after)
{
	bool is_alike = before && before->type == after->type && before->size == after->size &&
	                before->mode == after->mode;
	/* With the old checksum, one that was only touched need not be fetched. */
	if (is_alike)
		memcpy(after->checksum, before->checksum, CHECKSUM_SIZE);
	if (is_alike && (after->type == ENTRY_LINK ? text_equals(before->target, after->target)
	                                           : after->stamp && before->stamp == after->stamp))
		return;
	entry_refs_add(&scan->changed, after);
}

static void compare_entry(struct scan *scan, const struct entry *before, struct entry *after)
{
	struct side_listing *listing = &scan->side->listing;
	if (after && is_left_out(scan, before, after)) {
		after->target_type = after->type;
		after->type = ENTRY_OTHER;
	}
	enum entry_type type = after ? after->type : ENTRY_OTHER;
	const char *name = after ? after->name : before->name;
	if (type == ENTRY_MISSING || (type == ENTRY_LINK && !after->target)) {
		pass_over(listing, name, false);
		side_note_unreadable(scan->side, after);
		return;
	}
	bool was_folder = before && listing_folder(listing, name);
	if (before && before->type != ENTRY_OTHER &&
	    (type == ENTRY_OTHER || was_folder != (type == ENTRY_DIRECTORY))) {
		strv_push(&scan->removed, name);
		pass_over(listing, name, true);
	}
	if (type == ENTRY_DIRECTORY && !was_folder)
		listing_add_folder(listing, name);
	else if (type == ENTRY_FILE || type == ENTRY_LINK)
		note_file(scan, before, after);
}

static void compare_folder(struct scan *scan, struct listed_folder *folder)
{
	if (folder->answer.count > 0 && folder->answer.items[0].type == ENTRY_UNCHANGED)
		return;
	scan->has_news = true;
	struct manifest before = *listing_entries(folder);
	manifest_shrink(&folder->answer);
	folder->entries = folder->answer;
	folder->answer = (struct manifest){0};
	folder->digest = EMPTY_FOLDER_DIGEST;
	folder->has_left_out = false;
	struct manifest_diff diff = {&before, &folder->entries};
	for (struct entry_change change; manifest_diff_next(&diff, &change);) {
		if (change.after)
			folder->digest = folder_digest_add(folder->digest, change.after);
		compare_entry(scan, change.before, change.after);
		folder->has_left_out |= change.after && change.after->type == ENTRY_OTHER;
	}
	manifest_finish(&before);
}

/* Hands each entry to the folder that holds it. */
static bool share_out(struct scan *scan, struct manifest *level, struct error *error)
{
	for (size_t i = 0; i < level->count; i++) {
		struct entry *entry = &level->items[i];
		struct listed_folder *folder = listing_parent(&scan->side->listing, entry->name);
		if (!folder || !folder->is_asked || !name_is_contained(entry->name) ||
		    (folder->answer.count > 0 &&
		     (entry->type == ENTRY_UNCHANGED ||
		      text_equals(entry->name,
		                  folder->answer.items[folder->answer.count - 1].name))))
			return error_set(error, ERROR_PROTOCOL,
			                 "\"%s\" was listed twice, or unasked", entry->name);
		if (++scan->listed > scan->most_files)
			return error_set(error, ERROR_LIMIT, "%s has more than %zu files",
			                 scan->side->path, scan->most_files);
		if (!manifest_take(&folder->answer, entry, error))
			return false;
	}
	return true;
}

/* Lists the folders from `first` up to `end`. Those that turn out to be new are added last. */
static bool scan_level(struct scan *scan, size_t first, size_t end, struct error *error)
{
	struct copy_side *side = scan->side;
	struct listed_folder **folders = side->listing.folders;
	struct manifest asked = {0}, level = {0};
	for (size_t i = first; i < end; i++) {
		folders[i]->is_asked =
			!folders[i]->is_gone && (first > 0 || i == 0 || !scan->only ||
		                                 json_object_get(scan->only, folders[i]->name));
		if (folders[i]->is_asked)
			manifest_add(&asked, &(struct entry){folders[i]->name,
			                                     .stamp = folders[i]->digest});
	}
	manifest_sort(&asked);
	bool listed = volume_list(side->volume, side->path, &asked, &level, error) &&
	              (!scan->learning || git_rules_read(scan->learning, &level, error)) &&
	              share_out(scan, &level, error);
	for (size_t i = first; listed && i < end; i++) {
		struct listed_folder *folder = side->listing.folders[i];
		if (folder->is_asked)
			compare_folder(scan, folder);
		folder->is_asked = false;
		manifest_finish(&folder->answer);
		listed = copy_thread_check(side->volume->thread, error);
	}
	manifest_finish(&level);
	manifest_finish(&asked);
	return listed;
}

bool scan_list(struct scan *scan, struct error *error)
{
	const struct side_listing *listing = side_listing(scan->side);
	strv_finish(&scan->side->unreadable);
	for (size_t first = 0, end; (end = listing->count) > first; first = end) {
		if (first > 0 && scan->side->volume->is_local)
			end = MIN(end, first + NEW_FOLDERS_AT_ONCE);
		if (!scan_level(scan, first, end, error))
			return false;
	}
	return true;
}

void scan_finish(struct scan *scan)
{
	strv_finish(&scan->removed);
	entry_refs_finish(&scan->changed);
}
