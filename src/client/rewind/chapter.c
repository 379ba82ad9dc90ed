#include "client/rewind/chapter.h"

#include <lz4.h>
#include <stdlib.h>

enum {
	/* Output that follows sooner is the same frame, but a flood is cut into frames too. */
	FRAME_GAP_MS = 10,
	LONGEST_FRAME_MS = 100,
	/* The live view shows an unfinished frame after this long. */
	OVERDUE_MS = 500,
};

struct entry_header {
	uint32_t after_ms; /* the start of the chapter */
	uint32_t length : 29;
	uint32_t kind : 2;
	uint32_t half_drawn : 1;
};

void chapter_add(struct chapter *chapter, enum entry_kind kind, struct span text, bool half_drawn,
                 int64_t time_ms)
{
	struct entry_header header = {time_ms - chapter->start_ms, text.length, kind, half_drawn};
	buffer_append(&chapter->bytes, &header, sizeof(header));
	buffer_append_span(&chapter->bytes, text);
	chapter->size = chapter->bytes.length;
	chapter->end_ms = time_ms;
	if (kind == ENTRY_SNAPSHOT)
		chapter->snapshot_end = chapter->size;
}

static struct entry_header header_at(struct span bytes, uint32_t offset)
{
	struct entry_header header;
	memcpy(&header, bytes.data + offset, sizeof(header));
	return header;
}

static struct timeline_entry entry_at(const struct chapter *chapter, struct span bytes,
                                      struct moment at)
{
	struct entry_header header = header_at(bytes, at.offset);
	uint32_t end = at.offset + sizeof(header) + header.length;
	return (struct timeline_entry){
		.kind = header.kind,
		.text = {bytes.data + at.offset + sizeof(header), header.length},
		.end = {at.chapter, end},
		.time_ms = chapter->start_ms + header.after_ms,
		.next_ms = end < chapter->size ? chapter->start_ms + header_at(bytes, end).after_ms
	                                       : INT64_MAX,
		.half_drawn = header.half_drawn,
	};
}

static bool has_landmark(const struct chapter *chapter)
{
	for (struct moment at = {0}; at.offset < chapter->size;) {
		struct timeline_entry entry = entry_at(chapter, buffer_span(&chapter->bytes), at);
		if (entry_is_landmark(&entry))
			return true;
		at = entry.end;
	}
	return false;
}

void chapter_compress(struct chapter *chapter)
{
	struct buffer packed = {0};
	int room = LZ4_compressBound((int)chapter->size);
	int length = LZ4_compress_default(chapter->bytes.data, buffer_reserve(&packed, room),
	                                  (int)chapter->size, room);
	if (length > 0) {
		chapter->has_no_landmark = !has_landmark(chapter);
		chapter->compressed = true;
		buffer_finish(&chapter->bytes);
		buffer_append(&chapter->bytes, packed.data, length);
	}
	buffer_finish(&packed);
}

bool entry_is_settled(const struct timeline_entry *entry)
{
	return !entry->half_drawn || entry->next_ms >= entry->time_ms + OVERDUE_MS;
}

bool entry_ends_frame(const struct timeline_entry *entry)
{
	bool pauses = entry->next_ms >= entry->time_ms + FRAME_GAP_MS ||
	              entry->next_ms / LONGEST_FRAME_MS != entry->time_ms / LONGEST_FRAME_MS;
	return pauses && entry_is_settled(entry);
}

static bool contains(struct span text, const char *part)
{
	return memmem(text.data, text.length, part, strlen(part)) != NULL;
}

/* Few shells mark their prompts, but bash, zsh and fish all ask for bracketed paste at each. */
bool entry_is_landmark(const struct timeline_entry *entry)
{
	if (entry->kind != ENTRY_OUTPUT)
		return entry->kind == ENTRY_MARKER;
	return contains(entry->text, "\033]133;A") || contains(entry->text, "\033[?2004h");
}

void chapter_reader_finish(struct chapter_reader *reader)
{
	timeline_release(reader->timeline);
	buffer_finish(&reader->unpacked);
}

static struct span bytes_of(struct chapter_reader *reader, const struct chapter *chapter,
                            int64_t number)
{
	if (!chapter->compressed)
		return buffer_span(&chapter->bytes);
	if (reader->unpacked.length == 0 || reader->number != number) {
		int length = (int)chapter->size;
		buffer_truncate(&reader->unpacked, 0);
		/* We packed it ourselves, so this cannot fail. */
		if (LZ4_decompress_safe(chapter->bytes.data,
		                        buffer_reserve(&reader->unpacked, length),
		                        (int)chapter->bytes.length, length) != length)
			abort();
		buffer_commit(&reader->unpacked, length);
		reader->number = number;
	}
	return buffer_span(&reader->unpacked);
}

bool chapter_reader_next(struct chapter_reader *reader, struct moment after,
                         struct timeline_entry *entry)
{
	int64_t oldest = timeline_start(reader->timeline).chapter;
	if (after.chapter < oldest)
		after = (struct moment){oldest};
	const struct chapter *chapter = timeline_chapter(reader->timeline, after.chapter);
	if (chapter && after.offset >= chapter->size) {
		after = (struct moment){after.chapter + 1};
		chapter = timeline_chapter(reader->timeline, after.chapter);
	}
	if (!chapter)
		return false;
	*entry = entry_at(chapter, bytes_of(reader, chapter, after.chapter), after);
	const struct chapter *next = timeline_chapter(reader->timeline, after.chapter + 1);
	if (entry->next_ms == INT64_MAX && next)
		entry->next_ms = next->start_ms;
	return true;
}
