/*
 * The file is text: the tree's id and a newline; for each folder "DIGEST HAS_LEFT_OUT LENGTH NAME",
 * a NUL and that many bytes of entries; and a full stop. An entry is its numbers and then its name,
 * target and checksum, each with a NUL.
 */
#include "client/changes/side/listing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "client/changes/store/git.h"

enum {
	LISTING_FILE_MAX_LENGTH = 1024 * 1024 * 1024,
	WRITTEN_AT_ONCE = 64 * 1024,
};

static struct listed_folder *find(const struct side_listing *listing, const char *name)
{
	const json_t *number = json_object_get(listing->numbers, name);
	return number ? listing->folders[json_integer_value(number)] : NULL;
}

struct listed_folder *listing_folder(const struct side_listing *listing, const char *name)
{
	struct listed_folder *folder = find(listing, name);
	return folder && !folder->is_gone ? folder : NULL;
}

struct listed_folder *listing_parent(const struct side_listing *listing, const char *name)
{
	const char *slash = strrchr(name, '/');
	char *parent = slash ? xstrndup(name, (size_t)(slash - name)) : xstrdup(".");
	struct listed_folder *folder = listing_folder(listing, parent);
	free(parent);
	return folder;
}

struct listed_folder *listing_add_folder(struct side_listing *listing, const char *name)
{
	json_object_set_new_nocheck(listing->numbers, name,
	                            json_integer((json_int_t)listing->count));
	struct listed_folder *folder = xmalloc(sizeof(*folder));
	*folder = (struct listed_folder){xstrdup(name)};
	listing->folders = xgrow(listing->folders, &listing->capacity, listing->count + 1,
	                         sizeof(struct listed_folder *));
	return listing->folders[listing->count++] = folder;
}

/* Each number has a space after it. */
static uint64_t take_number(const char **text)
{
	char *end;
	uint64_t number = strtoull(*text, &end, 10);
	*text = *end ? end + 1 : end;
	return number;
}

struct manifest *listing_entries(struct listed_folder *folder)
{
	while (folder->unparsed.length > 0) {
		const char *text = git_next_field(&folder->unparsed);
		struct entry entry = {0};
		entry.type = (enum entry_type)take_number(&text);
		entry.target_type = (enum entry_type)take_number(&text);
		entry.mode = (unsigned)take_number(&text);
		entry.size = take_number(&text);
		entry.modified_ms = (int64_t)take_number(&text);
		entry.stamp = take_number(&text);
		entry.name = (char *)text;
		const char *target = git_next_field(&folder->unparsed),
			   *checksum = git_next_field(&folder->unparsed);
		entry.target = *target ? (char *)target : NULL;
		memcpy(entry.checksum, checksum, strnlen(checksum, CHECKSUM_SIZE - 1));
		manifest_add(&folder->entries, &entry);
	}
	return &folder->entries;
}

struct entry *listing_find(const struct side_listing *listing, const char *name)
{
	struct listed_folder *folder = listing_parent(listing, name);
	return folder ? manifest_find(listing_entries(folder), name) : NULL;
}

static bool parse(struct side_listing *listing)
{
	listing->tree = object_id_at(buffer_text(&listing->text));
	struct span rest = span_after(buffer_span(&listing->text), strlen(listing->tree.hex) + 1);
	while (rest.length > 1) {
		const char *text = git_next_field(&rest);
		uint64_t digest = take_number(&text), has_left_out = take_number(&text),
			 length = take_number(&text);
		if (!*text)
			return false;
		struct listed_folder *folder = listing_add_folder(listing, text);
		folder->digest = digest;
		folder->has_left_out = has_left_out;
		folder->unparsed = span_first(rest, length);
		rest = span_after(rest, length);
	}
	return span_equals(rest, ".") && listing->tree.hex[0] && find(listing, ".");
}

void listing_load(struct side_listing *listing, const char *path)
{
	*listing = (struct side_listing){.numbers = json_object()};
	if (file_read(path, LISTING_FILE_MAX_LENGTH, &listing->text, &(struct error){0}) &&
	    parse(listing))
		return;
	listing_finish(listing);
	listing->numbers = json_object();
	listing_add_folder(listing, ".");
}

static void add_folder(struct buffer *out, const struct listed_folder *folder)
{
	struct buffer entries = {0};
	for (size_t i = 0; i < folder->entries.count; i++) {
		const struct entry *entry = &folder->entries.items[i];
		buffer_printf(&entries, "%d %d %u %" PRIu64 " %" PRIu64 " %" PRIu64 " %s%c%s%c%s%c",
		              entry->type, entry->target_type, entry->mode, entry->size,
		              (uint64_t)entry->modified_ms, entry->stamp, entry->name, 0,
		              entry->target ? entry->target : "", 0, entry->checksum, 0);
	}
	struct span text = entries.length > 0 ? buffer_span(&entries) : folder->unparsed;
	buffer_printf(out, "%" PRIu64 " %d %zu %s%c", folder->digest, folder->has_left_out,
	              text.length, folder->name, 0);
	buffer_append_span(out, text);
	buffer_finish(&entries);
}

static bool write_listing(const void *context, int fd)
{
	const struct side_listing *listing = context;
	struct buffer text = {0};
	buffer_printf(&text, "%s\n", listing->tree.hex);
	bool written = true;
	for (size_t i = 0; written && i < listing->count; i++) {
		if (!listing->folders[i]->is_gone)
			add_folder(&text, listing->folders[i]);
		if (text.length >= WRITTEN_AT_ONCE) {
			written = write_all(fd, buffer_span(&text));
			buffer_truncate(&text, 0);
		}
	}
	buffer_append_byte(&text, '.');
	written = written && write_all(fd, buffer_span(&text));
	buffer_finish(&text);
	return written;
}

bool listing_save(const struct side_listing *listing, const char *path, struct error *error)
{
	return file_replace_filling(path, write_listing, listing, S_IRUSR | S_IWUSR, error);
}

void listing_finish(struct side_listing *listing)
{
	for (size_t i = 0; i < listing->count; i++) {
		manifest_finish(&listing->folders[i]->entries);
		manifest_finish(&listing->folders[i]->answer);
		free(listing->folders[i]->name);
		free(listing->folders[i]);
	}
	free(listing->folders);
	json_decref(listing->numbers);
	buffer_finish(&listing->text);
	*listing = (struct side_listing){0};
}
