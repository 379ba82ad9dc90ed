#include "backend/bridge/listing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct span nul = {"", 1};

/* Takes what comes before `end` off the front of `*text`, and `end` with it. */
static bool take_until(struct span *text, struct span end, struct span *taken)
{
	const char *found = memmem(text->data, text->length, end.data, end.length);
	if (!found)
		return false;
	*taken = span_first(*text, (size_t)(found - text->data));
	*text = span_after(*text, taken->length + end.length);
	return true;
}

static bool take_number(struct span *text, int base, int64_t limit, int64_t *number)
{
	struct span digits;
	char terminated[24] = {0};
	if (!take_until(text, span_of(" "), &digits) || digits.length == 0 ||
	    digits.length >= sizeof(terminated))
		return false;
	memcpy(terminated, digits.data, digits.length);
	char *end;
	errno = 0;
	*number = strtoll(terminated, &end, base);
	return *end == '\0' && errno == 0 && *number <= limit && *number >= -limit;
}

bool listing_parse_status(struct span *text, struct entry *entry)
{
	int64_t mode, size, seconds;
	if (!take_number(text, 16, UINT16_MAX, &mode) || !take_number(text, 10, INT64_MAX, &size) ||
	    !take_number(text, 10, INT64_MAX / 1000, &seconds) || mode < 0 || size < 0)
		return false;
	*entry = (struct entry){
		.type = entry_type_of((mode_t)mode),
		.mode = (unsigned)mode & ALLPERMS,
		.size = (uint64_t)size,
		.modified_ms = seconds * 1000,
	};
	return true;
}

/* A string to free, without the "./" that find puts first; or NULL. */
static char *take_name(struct span *text, struct span end)
{
	struct span name;
	if (!take_until(text, end, &name) || !span_starts_with(name, "./") ||
	    memchr(name.data, '\0', name.length))
		return NULL;
	return xstrndup(name.data + 2, name.length - 2);
}

static bool take_record(struct span *text, struct entry *entry)
{
	*text = span_after(*text, strlen("E "));
	return listing_parse_status(text, entry) &&
	       (entry->name = take_name(text, span_of("//\n")));
}

/* What it leads to, or its text. A link that is newer than the listing is passed over. */
static bool take_link_detail(struct span *text, struct manifest *entries)
{
	struct entry detail = {0};
	struct span target = {0};
	bool is_type = span_starts_with(*text, "L "), valid = false;
	if (is_type) {
		valid = take_record(text, &detail);
	} else if (span_starts_with(*text, "T ")) {
		*text = span_after(*text, strlen("T "));
		valid = (detail.name = take_name(text, nul)) && take_until(text, nul, &target);
	}

	struct entry *link = valid ? manifest_find(entries, detail.name) : NULL;
	if (link && is_type) {
		link->target_type = detail.type;
	} else if (link && target.length > 1) {
		free(link->target);
		link->target =
			xstrndup(target.data, target.length - 1); /* without readlink's newline */
	}
	entry_finish(&detail);
	return valid;
}

static bool take_unreadable(struct span *text, struct manifest *entries)
{
	if (!span_starts_with(*text, "U "))
		return false;
	*text = span_after(*text, strlen("U "));
	char *name = take_name(text, nul);
	if (!name)
		return false;
	struct entry *folder = manifest_find(entries, name);
	if (folder)
		folder->type = ENTRY_MISSING;
	free(name);
	return true;
}

bool listing_parse(struct span text, struct manifest *entries, struct error *error)
{
	bool valid = true;
	while (valid && span_starts_with(text, "E ")) {
		struct entry entry;
		valid = take_record(&text, &entry);
		if (valid && !manifest_take(entries, &entry, error))
			return false;
	}
	manifest_sort(entries);
	/* Without its end mark, a listing that met a full disk would pass for a shorter one. */
	while (valid && !span_starts_with(text, "Z"))
		valid = take_link_detail(&text, entries);
	for (text = span_after(text, 1); valid && text.length > 0;)
		valid = take_unreadable(&text, entries);
	return valid ||
	       error_set(error, ERROR_PROTOCOL, "the sandbox sent a listing that makes no sense");
}

void listing_parse_checksums(struct span text, struct manifest *files)
{
	enum {
		SUM_LENGTH = CHECKSUM_SIZE - 1
	};
	struct span line;
	while (take_until(&text, span_of("\n"), &line)) {
		struct span name = span_after(line, SUM_LENGTH);
		if (!span_starts_with(name, "  ./"))
			continue;
		name = span_after(name, strlen("  ./"));
		struct entry file = {.name = xstrndup(name.data, name.length), .type = ENTRY_FILE};
		memcpy(file.checksum, line.data, SUM_LENGTH);
		manifest_add(files, &file);
		entry_finish(&file);
	}
}
