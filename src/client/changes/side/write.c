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
#include "tree/name.h"
#include "tree/replacement.h"

struct side_writing {
	struct copy_side *side;
	const struct file_changes *changes;
	/* Sets of paths. */
	json_t *needed_folders, *done;
	json_t *deleted; /* by path: its place in `changes` */
	json_t *emptied; /* what is_emptied has found, by folder */

	struct root *root;    /* of a side on this machine */
	struct buffer bundle; /* otherwise: the replacements that are yet to be sent */
	uint64_t bundle_cost;
	struct git_process blobs;
	struct copy_side *source; /* may be NULL */
};

static struct side_writing writing_create(struct copy_side *side,
                                          const struct file_changes *changes)
{
	struct side_writing writing = {side,          changes,       json_object(),
	                               json_object(), json_object(), json_object()};
	for (size_t i = 0; i < changes->count; i++) {
		char *path = xstrdup(changes->items[i].path);
		if (changes->items[i].kind == FILE_DELETED)
			json_object_set_new_nocheck(writing.deleted, path,
			                            json_integer((json_int_t)i));
		while (changes->items[i].kind != FILE_DELETED && name_go_up(path))
			name_set_add(writing.needed_folders, path);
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
	} while (!obstructed && name_go_up(path));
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

/* Takes `size` bytes off what git prints, and hands them to `writer` unless that is NULL. */
static bool pass_blob(struct side_writing *writing, uint64_t size, struct volume_writer *writer,
                      char checksum[CHECKSUM_SIZE], struct error *error)
{
	struct digest *digest = digest_create();
	bool passed = true;
	while (passed && size > 0 && (passed = receive(writing, 1, error))) {
		struct span bytes = span_first(buffer_span(&writing->blobs.printed), size);
		digest_add(digest, bytes);
		passed = !writer || writer->write(writer, bytes, error);
		size -= bytes.length;
		buffer_consume(&writing->blobs.printed, bytes.length);
	}
	digest_read(digest, checksum);
	digest_destroy(digest);
	return passed;
}

static bool end_blob(struct side_writing *writing, struct error *error)
{
	if (!receive(writing, 1, error))
		return false;
	buffer_consume(&writing->blobs.printed, 1);
	return true;
}

/* What must be at a path for it to be written or deleted. */
struct expectation {
	const struct entry *listed;          /* NULL for nothing */
	struct file_fingerprint fingerprint; /* for a side that is not on this machine */
};

static struct expectation expect_type(enum entry_type type)
{
	return (struct expectation){NULL, fingerprint_of(&(struct entry){.type = type})};
}

static bool expect_old_file(struct side_writing *writing, const struct file_change *change,
                            struct expectation *expected, struct error *error)
{
	*expected = expect_type(ENTRY_MISSING);
	if (change->old_mode)
		expected->listed = listing_find(&writing->side->listing, change->path);
	if (writing->root || !expected->listed)
		return true;
	struct entry old = {.type = expected->listed->type, .mode = expected->listed->mode};
	bool read = ask_for_blob(writing, &change->old_id, &old.size, error) &&
	            pass_blob(writing, old.size, NULL, old.checksum, error) &&
	            end_blob(writing, error);
	expected->fingerprint = fingerprint_of(&old);
	return read;
}

/* A sandbox does this itself, by the fingerprint. `listed` is NULL if nothing is to be there. */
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
	                                  now.mode == listed->mode &&
	                                  now.modified_ms == listed->modified_ms &&
	                                  (!listed->stamp || now.stamp == listed->stamp)
	                        : !exists;
	entry_finish(&now);
	return untouched || error_set(error, ERROR_CONFLICT, "%s " FINGERPRINT_DIFFERS, name);
}

static bool send_bundle(struct side_writing *writing, struct error *error)
{
	struct copy_side *side = writing->side;
	bool sent = writing->bundle.length == 0 ||
	            side->volume->operations->replace(side->volume, side->path,
	                                              buffer_span(&writing->bundle), error);
	buffer_truncate(&writing->bundle, 0);
	writing->bundle_cost = 0;
	return sent;
}

static bool put(struct side_writing *writing, const struct expectation *expected,
                const struct entry *entry, struct span contents, struct error *error)
{
	if (writing->root)
		return root_put(writing->root, entry, contents, error);
	if (writing->bundle_cost + bundle_cost(entry) > BUNDLE_TARGET_LENGTH &&
	    !send_bundle(writing, error))
		return false;
	writing->bundle_cost += bundle_cost(entry);
	replacement_add(&writing->bundle, &expected->fingerprint, entry, contents);
	return true;
}

/* Only what was listed goes. Each step starts from the root, so no link can lead it astray. */
static bool remove_listed(struct side_writing *writing, char *name, struct error *error)
{
	struct listed_folder *folder = listing_folder(&writing->side->listing, name);
	for (size_t i = 0; folder && i < listing_entries(folder)->count; i++) {
		if (!remove_listed(writing, folder->entries.items[i].name, error))
			return false;
	}
	struct expectation expected = expect_type(ENTRY_DIRECTORY);
	json_int_t place = json_integer_value(json_object_get(writing->deleted, name));
	if (!folder &&
	    !(expect_old_file(writing, &writing->changes->items[place], &expected, error) &&
	      check_untouched(writing, name, expected.listed, error)))
		return false;
	if (!writing->root)
		return put(writing, &expected, &(struct entry){name}, span_of(""), error);
	const char *last;
	int parent = root_parent(writing->root, name, &last);
	return (parent >= 0 && unlinkat(parent, last, folder ? AT_REMOVEDIR : 0) == 0) || folder ||
	       error_set_errno(error, errno, "cannot delete %s", name);
}

/* Takes the folders above it too, as far as nothing is left in them. */
static bool remove_path(struct side_writing *writing, const char *name, struct error *error)
{
	char *top = xstrdup(name), *above = xstrdup(name);
	while (name_go_up(above) && is_emptied(writing, above))
		name_go_up(top);
	bool removed = json_object_get(writing->done, top) || remove_listed(writing, top, error);
	name_set_add(writing->done, top);
	free(above);
	free(top);
	return removed;
}

static bool make_folders(struct side_writing *writing, const char *name, struct error *error)
{
	char *path = xstrdup(name);
	bool made = true;
	if (name_go_up(path) && json_is_true(json_object_get(writing->needed_folders, path)) &&
	    !listing_folder(&writing->side->listing, path)) {
		struct entry folder = {path, ENTRY_DIRECTORY,
		                       .mode = ACCESSPERMS & ~writing->side->umask,
		                       .modified_ms = (int64_t)clock_wall_ms()};
		struct expectation nothing = expect_type(ENTRY_MISSING);
		made = make_folders(writing, path, error) &&
		       put(writing, &nothing, &folder, span_of(""), error);
		json_object_set_new_nocheck(writing->needed_folders, path, json_false());
	}
	free(path);
	return made;
}

/* One that is private where it comes from, such as a key, is so here too. */
static unsigned new_file_mode(const struct side_writing *writing, const char *path)
{
	const struct entry *original =
		writing->source ? listing_find(side_listing(writing->source), path) : NULL;
	bool is_private = original && original->type == ENTRY_FILE &&
	                  (original->mode & (S_IRWXG | S_IRWXO)) == 0;
	return (is_private ? S_IRUSR | S_IWUSR : DEFFILEMODE) & ~writing->side->umask;
}

/* A file keeps who may read and write it. Whoever may read a program may run it. */
static unsigned choose_mode(const struct side_writing *writing, const struct file_change *change,
                            const struct entry *listed)
{
	enum {
		READ_BITS = 0444,
		RUN_BITS = 0111,
	};
	bool is_file = listed && listed->type == ENTRY_FILE;
	unsigned mode = is_file ? listed->mode : new_file_mode(writing, change->path);
	if (is_file && change->old_mode == change->new_mode)
		return mode;
	return change->new_mode == GIT_MODE_PROGRAM ? mode | S_IXUSR | (mode & READ_BITS) >> 2
	                                            : mode & ~RUN_BITS;
}

static bool put_large_file(struct side_writing *writing, struct entry *file,
                           struct expectation expected, struct error *error)
{
	struct volume *volume = writing->side->volume;
	/* A sandbox would write where a link leads. */
	if (!writing->root && expected.listed && expected.listed->type == ENTRY_LINK) {
		if (!put(writing, &expected, &(struct entry){file->name}, span_of(""), error))
			return false;
		expected = expect_type(ENTRY_MISSING);
	}
	char token[UPLOAD_TOKEN_SIZE];
	random_hex(token, sizeof(token));
	struct write_options options = {{writing->side->path, file->name},
	                                token,
	                                file->size,
	                                .replaces = expected.fingerprint.text};
	struct volume_writer *writer =
		send_bundle(writing, error)
			? volume->operations->open_writer(volume, &options, error)
			: NULL;
	if (!writer)
		return false;
	bool written = pass_blob(writing, file->size, writer, file->checksum, error) &&
	               check_untouched(writing, file->name, expected.listed, error) &&
	               writer->commit(writer, file, error);
	writer->close(writer, false);
	return written;
}

static bool put_small_file(struct side_writing *writing, struct entry *file,
                           struct expectation expected, struct error *error)
{
	if (!receive(writing, file->size, error))
		return false;
	struct span contents = span_first(buffer_span(&writing->blobs.printed), file->size);
	if (file->type == ENTRY_LINK)
		file->target = xstrndup(contents.data, contents.length);
	bool written = check_untouched(writing, file->name, expected.listed, error) &&
	               put(writing, &expected, file, file->target ? span_of("") : contents, error);
	buffer_consume(&writing->blobs.printed, contents.length);
	free(file->target);
	return written;
}

static bool write_file(struct side_writing *writing, const struct file_change *change,
                       struct error *error)
{
	struct expectation expected;
	if (!expect_old_file(writing, change, &expected, error))
		return false;
	struct entry file = {change->path,
	                     change->new_mode == GIT_MODE_LINK ? ENTRY_LINK : ENTRY_FILE,
	                     .mode = choose_mode(writing, change, expected.listed),
	                     .modified_ms = (int64_t)clock_wall_ms()};
	return make_folders(writing, change->path, error) &&
	       ask_for_blob(writing, &change->new_id, &file.size, error) &&
	       (file.size > PIECE_MAX_LENGTH ? put_large_file : put_small_file)(writing, &file,
	                                                                        expected, error) &&
	       end_blob(writing, error);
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
		     is_needed = name_go_up(path))
			name_set_add(needed, path);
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

bool side_write(struct copy_side *side, struct copy_side *source,
                const struct file_changes *changes, struct error *error)
{
	struct side_writing writing = writing_create(side, changes);
	writing.source = source;
	git_start(&writing.blobs, &side->store->git,
	          GIT_ARGUMENTS("cat-file", "--batch=%(objectsize)"));
	bool written =
		!side->volume->is_local || (writing.root = root_open(side->path, false, error));
	written = written && clear_the_way(&writing, changes, error);
	for (size_t i = 0; written && i < changes->count; i++) {
		if (changes->items[i].kind != FILE_DELETED)
			written = write_file(&writing, &changes->items[i], error);
	}
	/* Last, so that a renamed file, with any edits to it, is never in neither place. */
	for (size_t i = 0; written && i < changes->count; i++) {
		if (changes->items[i].kind == FILE_DELETED)
			written = remove_path(&writing, changes->items[i].path, error);
	}
	written = written && send_bundle(&writing, error);
	if (!written && error->kind == ERROR_CONFLICT) {
		error->kind = ERROR_BUSY;
		error_advise(error, "run the same again to merge that edit, and finish");
	}
	if (!written)
		writing.blobs.error.kind = ERROR_CANCELLED;
	git_finish(&writing.blobs, NULL, &(struct error){0});
	writing_finish(&writing);
	return written && copy_thread_check(side->volume->thread, error) &&
	       (side->volume->is_local || side_note_written(side, changes, error));
}
