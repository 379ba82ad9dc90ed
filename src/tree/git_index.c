#include "tree/git_index.h"

#include <stdio.h>
#include <string.h>

enum {
	SHA1_LENGTH = 20,
	SHA256_LENGTH = 32,
	LENGTH_BEFORE_MODE = 24,
	LENGTH_AFTER_MODE = 12,
	HAS_MORE_FLAGS = 0x4000,
	NAME_LENGTH_BITS = 0xfff,
	WORD_BITS = 64,
};

struct index_parser {
	struct span rest;
	size_t hash_length;
	bool failed;
};

static struct span take(struct index_parser *parser, uint64_t length)
{
	parser->failed |= length > parser->rest.length;
	struct span taken = span_first(parser->rest, length);
	parser->rest = span_after(parser->rest, taken.length);
	return taken;
}

static uint64_t take_number(struct index_parser *parser, size_t length)
{
	struct span bytes = take(parser, length);
	uint64_t number = 0;
	for (size_t i = 0; i < bytes.length; i++)
		number = number << 8 | (unsigned char)bytes.data[i];
	return number;
}

/* Version 4 gives a name as how much to drop from the end of the last one, and what to add. */
static uint64_t take_dropped_length(struct index_parser *parser)
{
	uint64_t byte = take_number(parser, 1), length = byte & 0x7f;
	while (byte & 0x80) {
		byte = take_number(parser, 1);
		length = (length + 1) << 7 | (byte & 0x7f);
	}
	return length;
}

/* Returns its mode. */
static unsigned take_entry(struct index_parser *parser, uint64_t version, struct buffer *name)
{
	size_t start = parser->rest.length;
	take(parser, LENGTH_BEFORE_MODE);
	unsigned mode = (unsigned)take_number(parser, 4);
	take(parser, LENGTH_AFTER_MODE + parser->hash_length);
	uint64_t flags = take_number(parser, 2);
	take(parser, flags & HAS_MORE_FLAGS ? 2 : 0);
	uint64_t dropped = version == 4 ? take_dropped_length(parser) : name->length;
	buffer_truncate(name, dropped < name->length ? name->length - dropped : 0);
	buffer_append_span(name, take(parser, strnlen(parser->rest.data, parser->rest.length)));
	take(parser, version == 4 ? 1 : 8 - (start - parser->rest.length) % 8);
	parser->failed |= (flags & NAME_LENGTH_BITS) !=
	                  (name->length < NAME_LENGTH_BITS ? name->length : NAME_LENGTH_BITS);
	return mode;
}

/* Leaves `*link` at the "link" extension, which a split index has, or else empty. */
static bool parse(struct index_parser parser, struct manifest *names, struct index_parser *link)
{
	bool is_index = span_equals(take(&parser, 4), "DIRC");
	uint64_t version = take_number(&parser, 4), count = take_number(&parser, 4);
	parser.failed |= !is_index || version < 2 || version > 4;
	struct buffer name = {0};
	while (!parser.failed && count-- > 0) {
		unsigned mode = take_entry(&parser, version, &name);
		struct entry entry = {xstrdup(buffer_text(&name)), .mode = mode};
		parser.failed |= !manifest_take(names, &entry, &(struct error){0});
	}
	buffer_finish(&name);

	*link = (struct index_parser){span_of(""), parser.hash_length};
	while (!parser.failed && parser.rest.length > parser.hash_length) {
		struct span signature = take(&parser, 4),
			    contents = take(&parser, take_number(&parser, 4));
		if (span_equals(signature, "link"))
			link->rest = contents;
	}
	return !parser.failed && parser.rest.length == parser.hash_length;
}

/* An index does not say how long its hashes are, but it adds up only with the right length. */
static bool read_index(struct span index, struct manifest *names, struct index_parser *link,
                       struct error *error)
{
	if (parse((struct index_parser){index, SHA1_LENGTH}, names, link))
		return true;
	manifest_finish(names);
	if (parse((struct index_parser){index, SHA256_LENGTH}, names, link))
		return true;
	return error_set(error, ERROR_UNSUPPORTED,
	                 "it is damaged, too large or of an unknown version");
}

bool git_index_read(struct span index, struct manifest *names, char shared_id[CHECKSUM_SIZE],
                    struct error *error)
{
	struct index_parser link;
	if (!read_index(index, names, &link, error))
		return false;
	shared_id[0] = '\0';
	for (size_t i = 0; i < link.hash_length && link.rest.length > 0; i++)
		snprintf(shared_id + 2 * i, 3, "%02x", (unsigned char)take_number(&link, 1));
	if (shared_id[strspn(shared_id, "0")] == '\0')
		shared_id[0] = '\0';
	return true;
}

/* Adds those of the next 64 names whose bit in `deleted` is clear. */
static void add_kept(const struct manifest *all, size_t *next, uint64_t deleted,
                     struct manifest *names)
{
	for (int bit = 0; bit < WORD_BITS && *next < all->count; bit++, ++*next) {
		if (!(deleted >> bit & 1))
			manifest_add(names, &all->items[*next]);
	}
}

bool git_index_read_shared(struct span index, struct span shared, struct manifest *names,
                           struct error *error)
{
	struct manifest own = {0}, all = {0};
	struct index_parser link, unused;
	bool read =
		read_index(index, &own, &link, error) && read_index(shared, &all, &unused, error);
	if (read) {
		/* The id, the number of bits, and the words of an EWAH bitmap of what is deleted.
		 */
		take(&link, link.hash_length + 4);
		link.rest = take(&link, take_number(&link, 4) * sizeof(uint64_t));
	}
	for (size_t next = 0; read && next < all.count;) {
		uint64_t marker = take_number(&link, sizeof(marker));
		uint64_t repeats = link.failed ? UINT32_MAX : (uint32_t)(marker >> 1);
		for (; repeats > 0 && next < all.count; repeats--)
			add_kept(&all, &next, marker & 1 ? UINT64_MAX : 0, names);
		for (uint64_t words = marker >> 33; words > 0 && next < all.count; words--)
			add_kept(&all, &next, take_number(&link, sizeof(marker)), names);
	}
	manifest_finish(&own);
	manifest_finish(&all);
	return read;
}
