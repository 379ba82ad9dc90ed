/* Making a side hold what a tree in the store does: side_find_obstacles and side_write. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/contents.h"
#include "base/clock.h"
#include "client/changes/side/names.h"
#include "client/changes/side/side.h"

struct side_writing {
	struct copy_side *side;
	/* Sets of paths. */
	json_t *deleted, *needed_folders, *done;
	json_t *emptied; /* what is_emptied has found, by folder */

	struct root *root;    /* of a side on this machine */
	struct buffer bundle; /* otherwise: what is yet to be sent */
	uint64_t bundle_cost;
	struct git_process blobs;
};

static void add_path(json_t *set, const char *path)
{
	json_object_set_new_nocheck(set, path, json_true());
}

/* Shortens `path` to the folder that holds it, unless that is the top. */
static bool go_up(char *path)
{
	char *slash = strrchr(path, '/');
	if (slash)
		*slash = '\0';
	return slash != NULL;
}

static struct side_writing writing_create(struct copy_side *side,
                                          const struct file_changes *changes)
{
	struct side_writing writing = {side, json_object(), json_object(), json_object(),
	                               json_object()};
	for (size_t i = 0; i < changes->count; i++) {
		char *path = xstrdup(changes->items[i].path);
		if (changes->items[i].kind == FILE_DELETED)
			add_path(writing.deleted, path);
		while (changes->items[i].kind != FILE_DELETED && go_up(path))
			add_path(writing.needed_folders, path);
		free(path);
	}
	return writing;
}

static void writing_finish(struct side_writing *writing)
{
	json_decref(writing->deleted);
	json_decref(writing->needed_folders);
	json_decref(writing->done);
	json_decref(writing->emptied);
	buffer_finish(&writing->bundle);
	root_close(writing->root);
}

/* Whether it is deleted, or is a folder in which no file is left. */
static bool is_emptied(const struct side_writing *writing, const char *name)
{
	struct listed_folder *folder = listing_folder(&writing->side->listing, name);
	if (!folder)
		return json_object_get(writing->deleted, name);
	const json_t *known = json_object_get(writing->emptied, name);
	if (known)
		return json_is_true(known);
	const struct manifest *entries = listing_entries(folder);
	bool emptied = !json_object_get(writing->needed_folders, name);
	for (size_t i = 0; emptied && i < entries->count; i++)
		emptied = is_emptied(writing, entries->items[i].name);
	json_object_set_new_nocheck(writing->emptied, name, json_boolean(emptied));
	return emptied;
}

static bool is_obstructed(const struct side_writing *writing, const struct file_change *change)
{
	const struct side_listing *listing = &writing->side->listing;
	bool obstructed =
		!name_is_contained(change->path) || name_may_be_git(change->path) ||
		(listing_folder(listing, change->path) && !is_emptied(writing, change->path));
	char *path = xstrdup(change->path);
	do {
		const struct entry *present = listing_find(listing, path);
		obstructed |=
			present && (present->type == ENTRY_OTHER || present->type == ENTRY_MISSING);
	} while (!obstructed && go_up(path));
	free(path);
	return obstructed;
}

void side_find_obstacles(struct copy_side *side, const struct file_changes *changes,
                         struct strv *paths)
{
	struct side_writing writing = writing_create(side, changes);
	for (size_t i = 0; i < changes->count; i++) {
		if (is_obstructed(&writing, &changes->items[i]))
			strv_push(paths, changes->items[i].path);
	}
	writing_finish(&writing);
}

/* `listed` is NULL if nothing is to be there. */
static bool check_untouched(const struct side_writing *writing, const char *name,
                            const struct entry *listed, struct error *error)
{
	if (!writing->root)
		return true;
	const char *last;
	struct entry now = {0};
	int folder = root_parent(writing->root, name, &last);
	bool exists = folder >= 0 && entry_read_at(folder, last, name, &now);
	bool untouched = listed ? exists && now.type == listed->type && now.size == listed->size &&
	                                  now.modified_ms == listed->modified_ms &&
	                                  (!listed->stamp || now.stamp == listed->stamp)
	                        : !exists;
	entry_finish(&now);
	if (untouched)
		return true;
	error_set(error, ERROR_BUSY, "%s was edited just now, and is left as it is", name);
	return error_advise(error, "run the same again to merge that edit, and finish");
}

/* Only what was listed goes. Each step starts from the root, so no link can lead it astray. */
static bool remove_here(struct side_writing *writing, const char *name, struct error *error)
{
	struct side_listing *listing = &writing->side->listing;
	struct listed_folder *folder = listing_folder(listing, name);
	for (size_t i = 0; folder && i < listing_entries(folder)->count; i++) {
		if (!remove_here(writing, folder->entries.items[i].name, error))
			return false;
	}
	if (!folder && !check_untouched(writing, name, listing_find(listing, name), error))
		return false;
	const char *last;
	int parent = root_parent(writing->root, name, &last);
	return (parent >= 0 && unlinkat(parent, last, folder ? AT_REMOVEDIR : 0) == 0) || folder ||
	       error_set_errno(error, errno, "cannot delete %s", name);
}

/* Takes the folders above it too, as far as nothing is left in them. */
static bool remove_path(struct side_writing *writing, const char *name, struct error *error)
{
	struct copy_side *side = writing->side;
	char *top = xstrdup(name), *above = xstrdup(name);
	while (go_up(above) && is_emptied(writing, above))
		go_up(top);
	bool removed =
		json_object_get(writing->done, top) ||
		(writing->root ? remove_here(writing, top, error)
	                       : side->volume->operations->remove(
					 side->volume, (struct location){side->path, top}, error));
	add_path(writing->done, top);
	free(above);
	free(top);
	return removed;
}

static bool send_bundle(struct side_writing *writing, struct error *error)
{
	struct copy_side *side = writing->side;
	bool sent = writing->bundle.length == 0 ||
	            side->volume->operations->unpack(side->volume, side->path,
	                                             buffer_span(&writing->bundle), error);
	buffer_truncate(&writing->bundle, 0);
	writing->bundle_cost = 0;
	return sent;
}

static bool put(struct side_writing *writing, const struct entry *entry, struct span contents,
                struct error *error)
{
	if (writing->root)
		return root_put(writing->root, entry, contents, error);
	if (writing->bundle_cost + bundle_cost(entry) > BUNDLE_TARGET_LENGTH &&
	    !send_bundle(writing, error))
		return false;
	writing->bundle_cost += bundle_cost(entry);
	bundle_add(&writing->bundle, entry, contents);
	return true;
}

static bool make_folders(struct side_writing *writing, const char *name, struct error *error)
{
	char *path = xstrdup(name);
	bool made = true;
	if (go_up(path) && json_is_true(json_object_get(writing->needed_folders, path)) &&
	    !listing_folder(&writing->side->listing, path)) {
		struct entry folder = {path, ENTRY_DIRECTORY,
		                       .mode = ACCESSPERMS & ~writing->side->umask,
		                       .modified_ms = (int64_t)clock_wall_ms()};
		made = make_folders(writing, path, error) &&
		       put(writing, &folder, span_of(""), error);
		json_object_set_new_nocheck(writing->needed_folders, path, json_false());
	}
	free(path);
	return made;
}

/* A file keeps who may read and write it. Whoever may read a program may run it. */
static unsigned choose_mode(const struct copy_side *side, const struct file_change *change,
                            const struct entry *listed)
{
	enum {
		READ_BITS = 0444,
		RUN_BITS = 0111,
	};
	bool is_file = listed && listed->type == ENTRY_FILE;
	unsigned mode = is_file ? listed->mode : ACCESSPERMS & ~RUN_BITS & ~side->umask;
	if (is_file && change->old_mode == change->new_mode)
		return mode;
	return change->new_mode == GIT_MODE_PROGRAM ? mode | S_IXUSR | (mode & READ_BITS) >> 2
	                                            : mode & ~RUN_BITS;
}

static bool receive(struct side_writing *writing, size_t length, struct error *error)
{
	return git_receive(&writing->blobs, length) ||
	       error_set(error, ERROR_CORRUPT, "git cannot read a file in %s",
	                 writing->side->store->path);
}

/* `git cat-file` then prints the contents and a newline. */
static bool ask_for_blob(struct side_writing *writing, const struct object_id *id, uint64_t *size,
                         struct error *error)
{
	struct buffer *printed = &writing->blobs.printed;
	char *line = xasprintf("%s\n", id->hex), *end;
	git_send(&writing->blobs, span_of(line));
	free(line);
	while (!memchr(buffer_text(printed), '\n', printed->length)) {
		if (!receive(writing, printed->length + 1, error))
			return false;
	}
	*size = strtoull(printed->data, &end, 10);
	if (*end != '\n')
		return error_set(error, ERROR_CORRUPT, "a file is missing from %s",
		                 writing->side->store->path);
	buffer_consume(printed, (size_t)(end + 1 - printed->data));
	return true;
}

static bool put_large_file(struct side_writing *writing, struct entry *file,
                           const struct entry *listed, struct error *error)
{
	struct copy_side *side = writing->side;
	struct volume *volume = side->volume;
	struct location location = {side->path, file->name};
	char token[UPLOAD_TOKEN_SIZE];
	random_hex(token, sizeof(token));
	/* A sandbox would write where a link leads. */
	if (!send_bundle(writing, error) ||
	    (!writing->root && listed && listed->type == ENTRY_LINK &&
	     !volume->operations->remove(volume, location, error)))
		return false;
	struct volume_writer *writer = volume->operations->open_writer(
		volume, &(struct write_options){location, token, file->size}, error);
	if (!writer)
		return false;
	struct digest *digest = digest_create();
	bool written = true;
	for (uint64_t left = file->size;
	     written && left > 0 && (written = receive(writing, 1, error));) {
		struct span bytes = span_first(buffer_span(&writing->blobs.printed), left);
		digest_add(digest, bytes);
		written = writer->write(writer, bytes, error);
		left -= bytes.length;
		buffer_consume(&writing->blobs.printed, bytes.length);
	}
	digest_read(digest, file->checksum);
	digest_destroy(digest);
	written = written && check_untouched(writing, file->name, listed, error) &&
	          writer->commit(writer, file, error);
	writer->close(writer, false);
	return written;
}

static bool put_small_file(struct side_writing *writing, struct entry *file,
                           const struct entry *listed, struct error *error)
{
	if (!receive(writing, file->size, error))
		return false;
	struct span contents = span_first(buffer_span(&writing->blobs.printed), file->size);
	if (file->type == ENTRY_LINK)
		file->target = xstrndup(contents.data, contents.length);
	bool written = check_untouched(writing, file->name, listed, error) &&
	               put(writing, file, file->target ? span_of("") : contents, error);
	buffer_consume(&writing->blobs.printed, contents.length);
	free(file->target);
	return written;
}

static bool write_file(struct side_writing *writing, const struct file_change *change,
                       struct error *error)
{
	struct copy_side *side = writing->side;
	const struct entry *listed =
		change->old_mode ? listing_find(&side->listing, change->path) : NULL;
	struct entry file = {
		change->path, change->new_mode == GIT_MODE_LINK ? ENTRY_LINK : ENTRY_FILE,
		.mode = choose_mode(side, change, listed), .modified_ms = (int64_t)clock_wall_ms()};
	if (!make_folders(writing, change->path, error) ||
	    !ask_for_blob(writing, &change->new_id, &file.size, error) ||
	    !(file.size > PIECE_MAX_LENGTH ? put_large_file : put_small_file)(writing, &file,
	                                                                      listed, error) ||
	    !receive(writing, 1, error))
		return false;
	buffer_consume(&writing->blobs.printed, 1);
	return true;
}

/* To free. */
static char *in_lower_case(const char *path)
{
	char *lower = xstrdup(path);
	for (char *at = lower; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return lower;
}

/* Deletes only what has a name that a new file or folder needs, in any case of its letters. */
static bool clear_the_way(struct side_writing *writing, const struct file_changes *changes,
                          struct error *error)
{
	json_t *needed = json_object();
	for (size_t i = 0; i < changes->count; i++) {
		char *path = in_lower_case(changes->items[i].path);
		for (bool is_needed = changes->items[i].kind == FILE_ADDED; is_needed;
		     is_needed = go_up(path))
			add_path(needed, path);
		free(path);
	}
	bool cleared = true;
	for (size_t i = 0; cleared && i < changes->count; i++) {
		const struct file_change *change = &changes->items[i];
		char *path = in_lower_case(change->path);
		if (change->kind == FILE_DELETED
		            ? json_object_get(needed, path) != NULL
		            : listing_folder(&writing->side->listing, change->path) != NULL)
			cleared = remove_path(writing, change->path, error);
		free(path);
	}
	json_decref(needed);
	return cleared;
}

bool side_write(struct copy_side *side, const struct file_changes *changes, struct error *error)
{
	struct side_writing writing = writing_create(side, changes);
	git_start(&writing.blobs, &side->store->git,
	          GIT_ARGUMENTS("cat-file", "--batch=%(objectsize)"));
	bool written =
		!side->volume->is_local || (writing.root = root_open(side->path, false, error));
	written = written && clear_the_way(&writing, changes, error);
	for (size_t i = 0; written && i < changes->count; i++) {
		if (changes->items[i].kind != FILE_DELETED)
			written = write_file(&writing, &changes->items[i], error);
	}
	written = written && send_bundle(&writing, error);
	/* Last, so that a renamed file, with any edits to it, is never in neither place. */
	for (size_t i = 0; written && i < changes->count; i++) {
		if (changes->items[i].kind == FILE_DELETED)
			written = remove_path(&writing, changes->items[i].path, error);
	}
	if (!written)
		writing.blobs.error.kind = ERROR_CANCELLED;
	git_finish(&writing.blobs, NULL, &(struct error){0});
	writing_finish(&writing);
	return written && copy_thread_check(side->volume->thread, error);
}
