#include "tree/bundle.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
	/* Two tar headers, and the padding of a long name and of the contents. */
	ENTRY_OVERHEAD = 1024,
	/* Percent-encoded, they must fit in the request that asks for them. */
	NAMES_MAX_LENGTH = 2 * 1024 * 1024,
	LINE_MAX_LENGTH = 64 * 1024,
};

uint64_t bundle_cost(const struct entry *entry)
{
	size_t text = strlen(entry->name) + (entry->target ? strlen(entry->target) : 0);
	/* Percent-encoding may treble the text; a tar adds a header and padding for a long one. */
	uint64_t names = 3 * text + (text >= 90 ? 2 * ENTRY_OVERHEAD : 0);
	return ENTRY_OVERHEAD + names + (entry->type == ENTRY_FILE ? entry->size : 0);
}

bool bundle_budget_take(struct bundle_budget *budget, const struct entry *entry)
{
	uint64_t cost = bundle_cost(entry);
	if (budget->count > 0 && (cost > budget->room || budget->names_length >= NAMES_MAX_LENGTH))
		return false;
	budget->room -= MIN(cost, budget->room);
	budget->names_length += 3 * strlen(entry->name);
	budget->count++;
	return true;
}

size_t bundle_fit(const struct entry *entries, size_t count, uint64_t room)
{
	struct bundle_budget budget = {room};
	while (budget.count < count && bundle_budget_take(&budget, &entries[budget.count]))
		continue;
	return budget.count;
}

void bundle_add(struct buffer *bundle, const struct entry *entry, struct span contents)
{
	struct entry header = *entry;
	header.size = contents.length;
	header.stamp = 0;
	if (header.type == ENTRY_FILE && !header.checksum[0])
		digest_of(contents, header.checksum);
	json_append_and_release(bundle, entry_to_json(&header));
	buffer_append_byte(bundle, '\n');
	buffer_append_span(bundle, contents);
}

static void add_failure(struct buffer *bundle, const char *name, const char *reason)
{
	struct entry failure = {
		.name = (char *)name, .type = ENTRY_MISSING, .target = (char *)reason};
	bundle_add(bundle, &failure, span_of(""));
}

void bundle_add_from(struct buffer *bundle, struct root *root, const char *name)
{
	struct entry entry;
	int fd = root_open_file(root, name, &entry);
	if (fd < 0) {
		add_failure(bundle, name, strerror(errno));
		return;
	}
	struct buffer contents = {0};
	size_t most = BUNDLE_MAX_LENGTH - BUNDLE_TARGET_LENGTH,
	       room = most - MIN(most, bundle->length);
	if (!read_range(fd, 0, entry.size <= UNSURE_SIZE_MAX ? room + 1 : MIN(entry.size, room + 1),
	                &contents))
		add_failure(bundle, name, strerror(errno));
	else if (contents.length > room)
		add_failure(bundle, name, "it holds more than it did when it was listed");
	else
		bundle_add(bundle, &entry, buffer_span(&contents));
	buffer_finish(&contents);
	entry_finish(&entry);
	close(fd);
}

bool bundle_next(struct span *bundle, struct entry *entry, struct span *contents,
                 struct error *error)
{
	const char *newline =
		memchr(bundle->data, '\n', span_first(*bundle, LINE_MAX_LENGTH).length);
	size_t length = newline ? (size_t)(newline - bundle->data) : 0;
	json_t *header = json_parse(span_first(*bundle, length));
	bool parsed = entry_from_json(header, entry);
	json_decref(header);
	if (!parsed)
		return error_set(error, ERROR_PROTOCOL, "a bundle of files makes no sense");

	*bundle = span_after(*bundle, length + 1);
	bool is_root = entry->type == ENTRY_DIRECTORY && strcmp(entry->name, ".") == 0;
	if (!is_root && !name_is_contained(entry->name)) {
		error_set(error, ERROR_PROTOCOL, "the name \"%s\" leads out of its folder",
		          entry->name);
	} else if (entry->size > bundle->length) {
		error_set(error, ERROR_PROTOCOL, "%s is cut short", entry->name);
	} else {
		*contents = span_first(*bundle, entry->size);
		*bundle = span_after(*bundle, entry->size);
		return true;
	}
	entry_finish(entry);
	return false;
}

bool bundle_verify(const struct entry *entry, struct span contents, struct error *error)
{
	if (entry->type != ENTRY_FILE)
		return true;
	char checksum[CHECKSUM_SIZE];
	digest_of(contents, checksum);
	return strcmp(checksum, entry->checksum) == 0 ||
	       error_set(error, ERROR_CORRUPT, "%s was damaged on its way", entry->name);
}

bool bundle_put_next(struct span *bundle, struct root *root, struct error *error)
{
	struct entry entry;
	struct span contents = {0};
	int number = 0;
	bool put = bundle_next(bundle, &entry, &contents, error);
	if (put) {
		put = bundle_verify(&entry, contents, error);
		errno = 0;
		put = put && root_put(root, &entry, contents, error);
		number = errno;
		entry_finish(&entry);
	}
	errno = number;
	return put;
}
