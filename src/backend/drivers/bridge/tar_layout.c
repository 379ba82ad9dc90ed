#include "backend/drivers/bridge/tar_layout.h"

#define ZLIB_CONST
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "backend/drivers/bridge/script_text.h"
#include "base/paths.h"
#include "base/text.h"
#include "tree/replacement.h"
#include "tree/tar.h"

enum {
	WITH_GZIP_HEADER = 16,
	ZLIB_MEMORY_LEVEL = 8,
};

bool tar_layout_to_bundle(struct span tar, struct buffer *bundle, struct error *error)
{
	struct tar_index index = {0};
	bool converted = tar.length == 0 || tar_index_bytes(tar, &index, error);
	for (size_t i = 0; converted && i < index.members.count; i++) {
		struct entry *member = &index.members.items[i];
		if (member->type != ENTRY_FILE)
			continue;
		/* Hard links can make a small tar stand for any amount. */
		if (bundle->length + member->size > BUNDLE_MAX_LENGTH)
			converted = error_set(error, ERROR_LIMIT,
			                      "the sandbox sent more than was asked for");
		else
			bundle_add(
				bundle, member,
				(struct span){tar.data + index.contents[i].offset, member->size});
	}
	tar_index_finish(&index);
	return converted;
}

struct tar_layout {
	struct tar_writer *writer;
	struct manifest folders; /* the size of each is its place in the bundle */
	char *destination;       /* of the latest group */
	unsigned group;
};

static bool append_output(void *context, struct span bytes, struct error *error)
{
	buffer_append_span(context, bytes);
	return true;
}

static bool add_member(struct tar_writer *writer, char *name, const struct entry *entry,
                       struct span contents, struct error *error)
{
	bool added = tar_write_header(writer, name, entry, error) &&
	             tar_write_bytes(writer, contents, error);
	free(name);
	return added;
}

static bool begin_group(struct tar_layout *layout, const char *destination, struct error *error)
{
	xstrset(&layout->destination, destination);
	layout->group++;
	struct entry link = {
		.type = ENTRY_LINK, .mode = ACCESSPERMS, .target = xasprintf("../%s", destination)};
	bool added = add_member(layout->writer, xasprintf("%u.to", layout->group), &link,
	                        span_of(""), error);
	entry_finish(&link);
	return added;
}

static bool add_entry(struct tar_layout *layout, const struct entry *entry, struct span contents,
                      struct error *error)
{
	if (entry->type == ENTRY_DIRECTORY) {
		size_t place = layout->folders.count;
		manifest_add(&layout->folders, entry)->size = place;
		return true;
	}
	char *folder = path_dirname(entry->name), *last = path_basename(entry->name);
	bool added =
		bundle_verify(entry, contents, error) &&
		(text_equals(folder, layout->destination) || begin_group(layout, folder, error)) &&
		add_member(layout->writer, xasprintf("%u/%s", layout->group, last), entry, contents,
	                   error);
	free(folder);
	free(last);
	return added;
}

/* A folder that a bundle names twice is to end as it is named last. */
static bool is_superseded(const struct manifest *folders, size_t index)
{
	const struct entry *folder = &folders->items[index];
	for (size_t i = index > 0 ? index - 1 : 0; i < folders->count && i <= index + 1; i++) {
		if (folders->items[i].size > folder->size &&
		    strcmp(folders->items[i].name, folder->name) == 0)
			return true;
	}
	return false;
}

static bool add_file(struct tar_layout *layout, const char *name, const struct buffer *contents,
                     struct error *error)
{
	struct entry file = {.type = ENTRY_FILE, .mode = S_IRUSR, .size = contents->length};
	return add_member(layout->writer, xstrdup(name), &file, buffer_span(contents), error);
}

static bool add_folder_tar(struct tar_layout *layout, const char *name, unsigned extra_mode,
                           struct error *error)
{
	struct buffer tar = {0};
	struct tar_writer *inner = tar_writer_create(TAR_COMPACT, append_output, &tar, error);
	bool added = inner != NULL;
	for (size_t i = 0; added && i < layout->folders.count; i++) {
		struct entry folder = layout->folders.items[i];
		folder.mode |= extra_mode;
		added = is_superseded(&layout->folders, i) ||
		        add_member(inner, xasprintf("./%s", folder.name), &folder, span_of(""),
		                   error);
	}
	added = added && tar_write_end(inner, error) && add_file(layout, name, &tar, error);
	tar_writer_destroy(inner);
	buffer_finish(&tar);
	return added;
}

static bool add_folder_list(struct tar_layout *layout, const char *name, bool deepest_first,
                            struct error *error)
{
	const struct manifest *folders = &layout->folders;
	struct buffer list = {0};
	for (size_t step = 0; step < folders->count; step++) {
		size_t i = deepest_first ? folders->count - 1 - step : step;
		if (is_superseded(folders, i))
			continue;
		buffer_printf(&list, "%o./%s", folders->items[i].mode, folders->items[i].name);
		buffer_append_byte(&list, '\0');
	}
	bool added = add_file(layout, name, &list, error);
	buffer_finish(&list);
	return added;
}

static bool add_folders(struct tar_layout *layout, struct error *error)
{
	manifest_sort(&layout->folders);
	return add_folder_list(layout, "open.list", false, error) &&
	       add_folder_tar(layout, "open.tar", S_IRWXU, error) &&
	       add_folder_tar(layout, "close.tar", 0, error) &&
	       add_folder_list(layout, "close.list", true, error);
}

static bool pack_bundle(struct tar_layout *layout, struct span bundle, struct error *error)
{
	while (bundle.length > 0) {
		struct entry entry;
		struct span contents;
		if (!bundle_next(&bundle, &entry, &contents, error))
			return false;
		bool added = add_entry(layout, &entry, contents, error);
		entry_finish(&entry);
		if (!added)
			return false;
	}
	return (layout->folders.count == 0 || add_folders(layout, error)) &&
	       tar_write_end(layout->writer, error);
}

static bool pack_replacements(struct tar_layout *layout, struct span list, struct error *error)
{
	struct buffer steps = {0};
	bool added = true;
	for (unsigned number = 1; added && list.length > 0; number++) {
		struct file_fingerprint before;
		struct entry entry;
		struct span contents;
		if (!(added = replacement_next(&list, &before, &entry, &contents, error)))
			break;
		buffer_printf(&steps, "replace %u", number);
		script_append_quoted(&steps, entry.name);
		buffer_printf(&steps, " %s %s\n", before.text, fingerprint_of(&entry).text);
		added = entry.type == ENTRY_MISSING ||
		        add_member(layout->writer, xasprintf("%u", number), &entry, contents,
		                   error);
		entry_finish(&entry);
	}
	added = added && add_file(layout, "steps", &steps, error) &&
	        tar_write_end(layout->writer, error);
	buffer_finish(&steps);
	return added;
}

static void gzip(struct span bytes, struct buffer *out)
{
	z_stream stream = {.next_in = (const Bytef *)bytes.data, .avail_in = (uInt)bytes.length};
	if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER,
	                 ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		abort();
	stream.avail_out = (uInt)deflateBound(&stream, bytes.length);
	stream.next_out = (Bytef *)buffer_reserve(out, stream.avail_out);
	deflate(&stream, Z_FINISH);
	buffer_commit(out, stream.total_out);
	deflateEnd(&stream);
}

static bool lay_out(bool (*pack)(struct tar_layout *layout, struct span input, struct error *error),
                    struct span input, struct buffer *archive, struct error *error)
{
	struct buffer tar = {0};
	struct tar_layout layout = {
		.writer = tar_writer_create(TAR_COMPACT, append_output, &tar, error)};
	bool packed = layout.writer && pack(&layout, input, error);
	if (packed)
		gzip(buffer_span(&tar), archive);
	tar_writer_destroy(layout.writer);
	manifest_finish(&layout.folders);
	free(layout.destination);
	buffer_finish(&tar);
	return packed;
}

bool tar_layout_from_bundle(struct span bundle, struct buffer *archive, struct error *error)
{
	return lay_out(pack_bundle, bundle, archive, error);
}

bool tar_layout_from_replacements(struct span list, struct buffer *archive, struct error *error)
{
	return lay_out(pack_replacements, list, archive, error);
}
