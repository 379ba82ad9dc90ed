#include "tree/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct file_fingerprint fingerprint_of(const struct entry *entry)
{
	struct file_fingerprint made;
	char of_target[CHECKSUM_SIZE];
	if (entry->target)
		digest_of(span_of(entry->target), of_target);
	if (entry->type == ENTRY_LINK)
		snprintf(made.text, sizeof(made.text), "link-%s",
		         entry->target ? of_target : entry->checksum);
	else if (entry->type == ENTRY_FILE)
		snprintf(made.text, sizeof(made.text), "%o-%s", entry->mode & ALLPERMS,
		         entry->checksum);
	else
		snprintf(made.text, sizeof(made.text), "%s",
		         entry->type == ENTRY_MISSING     ? "missing"
		         : entry->type == ENTRY_DIRECTORY ? "folder"
		                                          : "other");
	return made;
}

struct file_fingerprint fingerprint_read(int folder, const char *last)
{
	struct entry now = {0};
	if (!entry_read_at(folder, last, last, &now) && errno != ENOENT)
		now.type = ENTRY_OTHER;
	if (now.type == ENTRY_FILE) {
		int fd = openat(folder, last,
		                O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
		if (fd < 0 || !checksum_range(fd, now.size + 1, NULL, NULL, now.checksum))
			now.type = ENTRY_OTHER;
		if (fd >= 0)
			close(fd);
	}
	struct file_fingerprint found = fingerprint_of(&now);
	entry_finish(&now);
	return found;
}

void replacement_add(struct buffer *list, const struct file_fingerprint *before,
                     const struct entry *entry, struct span contents)
{
	buffer_printf(list, "%s\n", before->text);
	bundle_add(list, entry, contents);
}

bool replacement_next(struct span *list, struct file_fingerprint *before, struct entry *entry,
                      struct span *contents, struct error *error)
{
	const char *newline =
		memchr(list->data, '\n', span_first(*list, sizeof(before->text)).length);
	if (!newline)
		return error_set(error, ERROR_PROTOCOL, "a list of replacements makes no sense");
	size_t length = (size_t)(newline - list->data);
	*before = (struct file_fingerprint){0};
	memcpy(before->text, list->data, length);
	*list = span_after(*list, length + 1);
	if (!bundle_next(list, entry, contents, error))
		return false;
	if (bundle_verify(entry, *contents, error))
		return true;
	entry_finish(entry);
	return false;
}

static bool replace(struct root *root, const struct file_fingerprint *before,
                    const struct entry *entry, struct span contents, struct error *error)
{
	const char *last;
	int folder = root_parent(root, entry->name, &last);
	struct file_fingerprint after = fingerprint_of(entry),
				now = folder < 0 ? fingerprint_of(&(struct entry){0})
	                                         : fingerprint_read(folder, last);
	errno = 0;
	if (strcmp(now.text, after.text) == 0)
		return true;
	if (strcmp(now.text, before->text) != 0)
		return error_set(error, ERROR_CONFLICT, "%s " FINGERPRINT_DIFFERS, entry->name);
	if (entry->type != ENTRY_MISSING)
		return root_put(root, entry, contents, error);
	bool is_folder = strcmp(now.text, "folder") == 0;
	return unlinkat(folder, last, is_folder ? AT_REMOVEDIR : 0) == 0 || is_folder ||
	       error_set_errno(error, errno, "cannot delete %s", entry->name);
}

bool replacement_put_next(struct span *list, struct root *root, struct error *error)
{
	struct file_fingerprint before;
	struct entry entry = {0};
	struct span contents = {0};
	errno = 0;
	if (!replacement_next(list, &before, &entry, &contents, error))
		return false;
	bool replaced = replace(root, &before, &entry, contents, error);
	int number = errno;
	entry_finish(&entry);
	errno = number;
	return replaced;
}
