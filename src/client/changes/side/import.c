/* Reading the files that a scan found changed into the store: scan_import. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend/contents.h"
#include "base/units.h"
#include "client/changes/side/side.h"
#include "client/changes/store/tree_writer.h"
#include "tree/part.h"

struct import {
	struct copy_side *side;
	struct tree_writer writer;
	struct root *root;     /* of a side on this machine */
	struct manifest batch; /* otherwise: small files that are yet to be fetched */
	uint64_t batch_cost;
	struct buffer contents;
};

static unsigned git_mode(const struct entry *file)
{
	return file->mode & S_IXUSR ? GIT_MODE_PROGRAM : GIT_MODE_FILE;
}

/* Hashing a file where it lies is quicker than fetching it. */
static bool drop_untouched(struct scan *scan, struct error *error)
{
	struct manifest known = {0};
	struct entry **asked = xcalloc(scan->changed.count + 1, sizeof(struct entry *));
	entry_refs_sort(&scan->changed);
	for (size_t i = 0; i < scan->changed.count; i++) {
		if (scan->changed.items[i]->checksum[0]) {
			asked[known.count] = scan->changed.items[i];
			manifest_add(&known, scan->changed.items[i]);
			scan->changed.items[i]->checksum[0] = '\0';
		}
	}
	/* For a few small files, the round trip would cost more than it saves. */
	enum {
		FETCHED_UNCHECKED = 256 * 1024
	};
	bool is_worth_it = known.count > 0 &&
	                   (bundle_fit(known.items, known.count, FETCHED_UNCHECKED) < known.count ||
	                    known.items[0].size > FETCHED_UNCHECKED);
	bool checked = !is_worth_it || volume_checksum(scan->side->volume, scan->side->path, asked,
	                                               known.count, error);
	size_t kept = 0;
	for (size_t i = 0; i < scan->changed.count; i++) {
		const struct entry *before = manifest_find(&known, scan->changed.items[i]->name);
		if (!before || strcmp(before->checksum, scan->changed.items[i]->checksum) != 0)
			scan->changed.items[kept++] = scan->changed.items[i];
	}
	scan->changed.count = kept;
	free(asked);
	manifest_finish(&known);
	return checked;
}

static bool fetch_batch(struct import *import, struct error *error)
{
	struct copy_side *side = import->side;
	bool fetched = import->batch.count == 0 ||
	               side->volume->operations->pack(side->volume, side->path, &import->batch,
	                                              &import->contents, error);
	for (struct span rest = buffer_span(&import->contents), contents;
	     fetched && rest.length > 0;) {
		struct entry sent;
		if (!(fetched = bundle_next(&rest, &sent, &contents, error)))
			break;
		/* Whatever else the sandbox has sent is never looked at. */
		struct entry *asked = manifest_find(&import->batch, sent.name);
		if (asked && asked->type == ENTRY_FILE && sent.type == ENTRY_FILE &&
		    (fetched = bundle_verify(&sent, contents, error))) {
			tree_writer_put_bytes(&import->writer, asked->name, git_mode(asked),
			                      contents);
			memcpy(listing_find(&side->listing, asked->name)->checksum, sent.checksum,
			       CHECKSUM_SIZE);
			asked->type = ENTRY_OTHER;
		}
		entry_finish(&sent);
	}
	for (size_t i = 0; fetched && i < import->batch.count; i++) {
		if (import->batch.items[i].type == ENTRY_FILE)
			side_note_unreadable(
				side, listing_find(&side->listing, import->batch.items[i].name));
	}
	manifest_finish(&import->batch);
	import->batch_cost = 0;
	buffer_truncate(&import->contents, 0);
	return fetched;
}

static void read_small_file(struct import *import, struct entry *file)
{
	struct entry now = {0};
	int fd = root_open_file(import->root, file->name, &now);
	if (fd >= 0 && now.size <= BUNDLE_MAX_LENGTH &&
	    read_range(fd, 0, now.size, &import->contents)) {
		/* It may have been emptied since it was listed. */
		file->size = import->contents.length;
		tree_writer_put_bytes(&import->writer, file->name, git_mode(file),
		                      buffer_span(&import->contents));
	} else {
		side_note_unreadable(import->side, file);
	}
	buffer_truncate(&import->contents, 0);
	entry_finish(&now);
	if (fd >= 0)
		close(fd);
}

/* Git was promised a size, and gets that many bytes even if they turn out to be of no use. */
static bool stream(struct import *import, struct volume_reader *reader, struct entry *file,
                   struct error *error)
{
	static const char zeros[HOLE_SIZE];
	struct digest *digest = digest_create();
	uint64_t left = file->size;
	tree_writer_begin_blob(&import->writer, left);
	bool read;
	for (struct span bytes; (read = reader->read(reader, &bytes, error)) && bytes.length > 0;) {
		bytes = span_first(bytes, left);
		left -= bytes.length;
		digest_add(digest, bytes);
		tree_writer_add_bytes(&import->writer, bytes);
	}
	char theirs[CHECKSUM_SIZE];
	digest_read(digest, file->checksum);
	digest_destroy(digest);
	read = read && reader->checksum(reader, theirs, error) &&
	       ((left == 0 && strcmp(theirs, file->checksum) == 0) ||
	        error_set(error, ERROR_CORRUPT, "%s keeps changing", file->name));
	while (left > 0 && error->kind == ERROR_CORRUPT &&
	       tree_writer_add_bytes(&import->writer,
	                             (struct span){zeros, MIN(left, sizeof(zeros))}))
		left -= MIN(left, sizeof(zeros));
	return read;
}

static bool read_large_file(struct import *import, struct entry *file, struct error *error)
{
	struct copy_side *side = import->side;
	struct volume_reader *reader = side->volume->operations->open_reader(
		side->volume, (struct location){side->path, file->name}, 0, file->size, error);
	bool read = reader && stream(import, reader, file, error);
	if (reader)
		reader->close(reader);
	if (read)
		tree_writer_put_blob(&import->writer, file->name, git_mode(file));
	else if (error->kind == ERROR_CORRUPT ||
	         (!reader && (error->kind == ERROR_NOT_FOUND || error->kind == ERROR_DENIED)))
		side_note_unreadable(side, file);
	else
		return false;
	return true;
}

static bool import_entry(struct import *import, struct entry *entry, struct error *error)
{
	if (entry->type == ENTRY_LINK) {
		tree_writer_put_bytes(&import->writer, entry->name, GIT_MODE_LINK,
		                      span_of(entry->target));
	} else if (entry->size > PIECE_MAX_LENGTH) {
		return read_large_file(import, entry, error);
	} else if (import->root) {
		read_small_file(import, entry);
	} else {
		if (import->batch_cost + bundle_cost(entry) > BUNDLE_TARGET_LENGTH &&
		    !fetch_batch(import, error))
			return false;
		import->batch_cost += bundle_cost(manifest_add(&import->batch, entry));
	}
	return true;
}

static bool check_size(const struct scan *scan, struct error *error)
{
	uint64_t room = scan->most_bytes;
	const struct entry *largest = NULL;
	for (size_t i = 0; i < scan->changed.count; i++) {
		const struct entry *entry = scan->changed.items[i];
		largest = largest && largest->size > entry->size ? largest : entry;
		if (entry->size > room) {
			error_set(error, ERROR_LIMIT,
			          "new and changed files come to more than %s, of which %s has %s",
			          format_size(scan->most_bytes).text, largest->name,
			          format_size(largest->size).text);
			return error_advise(
				error,
				"move large files out of the workspace, or into an ignored folder");
		}
		room -= entry->size;
	}
	return true;
}

bool scan_import(struct scan *scan, struct error *error)
{
	struct copy_side *side = scan->side;
	if (scan->changed.count > 0 && !side->volume->is_local && !drop_untouched(scan, error))
		return false;
	if (scan->changed.count + scan->removed.count == 0 && side->listing.tree.hex[0])
		return true;
	struct import import = {side};
	if (!check_size(scan, error) ||
	    (side->volume->is_local && !(import.root = root_open(side->path, false, error))))
		return false;

	tree_writer_start(&import.writer, &side->store->git);
	for (size_t i = 0; i < scan->removed.count; i++)
		tree_writer_remove(&import.writer, scan->removed.items[i]);
	bool read = true;
	for (size_t i = 0; read && i < scan->changed.count; i++)
		read = copy_thread_check(side->volume->thread, error) &&
		       import_entry(&import, scan->changed.items[i], error);
	read = read && fetch_batch(&import, error);
	manifest_finish(&import.batch);
	buffer_finish(&import.contents);
	root_close(import.root);
	return tree_writer_finish(&import.writer, read ? &side->listing.tree : NULL, error);
}
