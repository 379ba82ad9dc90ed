#include "backend/drivers/bridge/listing.h"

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

/* `now` is the sandbox's time when it began the listing. */
static bool take_record(struct span *text, int64_t now, struct entry *entry)
{
	*text = span_after(*text, strlen("E "));
	if (!listing_parse_status(text, entry))
		return false;
	/* A file whose inode or time of change is absent or out of range just has no stamp. */
	int64_t inode, changed;
	if (!span_starts_with(*text, "./")) {
		bool has_inode = take_number(text, 10, INT64_MAX, &inode);
		if (take_number(text, 10, INT64_MAX, &changed) && has_inode)
			entry_set_stamp(entry, (uint64_t)inode, (struct timespec){changed}, now);
	}
	entry->name = take_name(text, span_of("//\n"));
	return entry->name != NULL;
}

/* What it leads to, or its text. A link that is newer than the listing is passed over. */
static bool take_link_detail(struct span *text, struct manifest *entries)
{
	struct entry detail = {0};
	struct span target = {0};
	bool is_type = span_starts_with(*text, "L "), valid = false;
	if (is_type) {
		valid = take_record(text, 0, &detail);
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
	int64_t now = 0;
	if (span_starts_with(text, "N ")) {
		text = span_after(text, strlen("N "));
		valid = take_number(&text, 10, INT64_MAX / 1000, &now);
	}
	while (valid && span_starts_with(text, "E ")) {
		struct entry entry;
		valid = take_record(&text, now, &entry);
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

/* GNU's marks a line whose name it has escaped; BusyBox's prints even a newline as it is. */
static bool take_printed_name(struct span *text, const char *name, bool escaped)
{
	struct span rest = *text;
	for (; *name; name++) {
		if (escaped && rest.length >= 2 && rest.data[0] == '\\') {
			char code = rest.data[1];
			if (*name != (code == 'n' ? '\n' : code == 'r' ? '\r' : code))
				return false;
			rest = span_after(rest, 2);
		} else if (rest.length > 0 && rest.data[0] == *name) {
			rest = span_after(rest, 1);
		} else {
			return false;
		}
	}
	if (!span_starts_with(rest, "\n"))
		return false;
	*text = span_after(rest, 1);
	return true;
}

void listing_parse_checksums(struct span text, const char *const *names, struct manifest *files)
{
	static const char separator[] = "  ./";
	for (; *names; names++) {
		bool escaped = span_starts_with(text, "\\");
		struct span sum = span_after(text, escaped),
			    rest = span_after(sum, CHECKSUM_SIZE - 1);
		if (!span_starts_with(rest, separator))
			return;
		rest = span_after(rest, strlen(separator));
		if (!take_printed_name(&rest, *names, escaped))
			continue;
		struct entry *file =
			manifest_add(files, &(struct entry){(char *)*names, ENTRY_FILE});
		memcpy(file->checksum, sum.data, CHECKSUM_SIZE - 1);
		text = rest;
	}
}
