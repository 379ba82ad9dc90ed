#include "tree/diff.h"

#include <string.h>

#include "base/text.h"

static enum change_kind compare_contents(const struct entry *before, const struct entry *after)
{
	if (before->type == ENTRY_MISSING || after->type == ENTRY_MISSING)
		return CHANGE_UNKNOWN;
	if (before->type != after->type)
		return CHANGE_MODIFIED;
	if (after->type == ENTRY_LINK)
		return text_equals(before->target, after->target) ? CHANGE_NONE : CHANGE_MODIFIED;
	if (after->type != ENTRY_FILE)
		return CHANGE_NONE;
	if (before->size != after->size)
		return CHANGE_MODIFIED;
	if (!before->checksum[0] || !after->checksum[0])
		return CHANGE_UNKNOWN;
	return strcmp(before->checksum, after->checksum) == 0 ? CHANGE_NONE : CHANGE_MODIFIED;
}

struct entry_change entry_compare(struct entry *before, struct entry *after)
{
	return (struct entry_change){compare_contents(before, after), before, after,
	                             .mode_differs =
	                                     ((before->mode ^ after->mode) & ACCESSPERMS) != 0,
	                             .time_differs = entry_time(before->modified_ms).tv_sec !=
	                                             entry_time(after->modified_ms).tv_sec};
}

static struct entry *entry_at(const struct manifest *manifest, size_t index)
{
	return index < manifest->count ? &manifest->items[index] : NULL;
}

bool manifest_diff_next(struct manifest_diff *diff, struct entry_change *change)
{
	struct entry *before = entry_at(diff->before, diff->next_before),
		     *after = entry_at(diff->after, diff->next_after);
	if (!before && !after)
		return false;
	int order = !before ? 1 : !after ? -1 : manifest_compare(before->name, after->name);
	diff->next_before += order <= 0;
	diff->next_after += order >= 0;
	if (order < 0)
		*change = (struct entry_change){CHANGE_REMOVED, .before = before};
	else if (order > 0)
		*change = (struct entry_change){CHANGE_ADDED, .after = after};
	else
		*change = entry_compare(before, after);
	return true;
}
