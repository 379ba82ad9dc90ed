/* A bundle, a list of replacements or a tar, unpacked beside a folder that it must not touch. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "harness.h"
#include "local/system/remove_tree.h"
#include "tree/replacement.h"
#include "tree/tar.h"
#include "tree/walk.h"

#define YARD "/tmp/yard"

static void unpack_bundle(struct span bundle, struct root *root)
{
	struct entry entry;
	struct span contents;
	struct error error;
	/* No fuzzer can guess a checksum, so a wrong one does not stop it here. */
	while (bundle.length > 0 && bundle_next(&bundle, &entry, &contents, &error)) {
		if (!bundle_verify(&entry, contents, &error))
			check_error(&error);
		if (!root_put(root, &entry, contents, &error))
			check_error(&error);
		entry_finish(&entry);
	}
}

static void replace_all(struct span list, struct root *root)
{
	struct error error;
	while (list.length > 0 && replacement_put_next(&list, root, &error))
		continue;
}

/* Otherwise any change to a header would end the tar there. */
static void mend_checksums(struct buffer *tar)
{
	enum {
		BLOCK_SIZE = 512,
		CHECKSUM_AT = 148,
		CHECKSUM_LENGTH = 8,
		MAGIC_AT = 257
	};
	for (size_t at = 0; at + BLOCK_SIZE <= tar->length; at += BLOCK_SIZE) {
		char *header = tar->data + at;
		if (memcmp(header + MAGIC_AT, "ustar", strlen("ustar")) != 0)
			continue;
		memset(header + CHECKSUM_AT, ' ', CHECKSUM_LENGTH);
		unsigned sum = 0;
		for (size_t i = 0; i < BLOCK_SIZE; i++)
			sum += (uint8_t)header[i];
		snprintf(header + CHECKSUM_AT, CHECKSUM_LENGTH, "%06o", sum);
	}
}

static void unpack_tar(struct span tar, struct root *root)
{
	struct tar_index index = {0};
	struct error error;
	bool whole = tar_index_bytes(tar, &index, &error);
	for (size_t i = 0; whole && i < index.members.count; i++) {
		const struct entry *entry = &index.members.items[i];
		struct span contents = {"", 0};
		if (entry->type == ENTRY_FILE) {
			CHECK(index.contents[i].offset <= tar.length &&
			      entry->size <= tar.length - index.contents[i].offset);
			contents = (struct span){tar.data + index.contents[i].offset, entry->size};
		}
		if (!root_put(root, entry, contents, &error))
			check_error(&error);
	}
	tar_index_finish(&index);
}

static void check_yard(void)
{
	struct error error;
	struct walk *walk = walk_open(YARD, true, &error);
	CHECK(walk);
	for (struct entry entry; walk_next(walk, &entry, &error) == WALK_ENTRY;
	     entry_finish(&entry)) {
		struct stat status;
		char *path = xasprintf(YARD "/%s", entry.name);
		CHECK(lstat(path, &status) != 0 || !(status.st_mode & (S_ISUID | S_ISGID)));
		free(path);
		CHECK(span_equals(span_of(entry.name), "in") || name_is_below(entry.name, "in") ||
		      span_equals(span_of(entry.name), "out"));
	}
	walk_close(walk);
	CHECK(rmdir(YARD "/out") == 0);
}

void fuzz_archive(struct span input)
{
	struct error error;
	CHECK(directory_create(YARD "/out", 0700, &error));
	struct root *root = root_open(YARD "/in", true, &error);
	CHECK(root);
	struct buffer tar = {0};
	buffer_append_span(&tar, input);
	mend_checksums(&tar);
	if (span_starts_with(input, "{"))
		unpack_bundle(input, root);
	else if (span_starts_with(input, "missing\n"))
		replace_all(input, root);
	else
		unpack_tar(buffer_span(&tar), root);
	buffer_finish(&tar);
	root_close(root);
	check_yard();
	CHECK(tree_remove(YARD, &error));
}
