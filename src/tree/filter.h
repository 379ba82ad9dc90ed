/* Which files of a tree to leave out, by the rules of .gitignore. No I/O. */
#pragma once

#include "base/buffer.h"

/* Zero-filled leaves nothing out. */
struct filter {
	struct filter_rule *rules;
	size_t count;
	size_t capacity;
};

/* Where rules come from: a folder inside the tree, one above it, or (zero-filled) its top. */
struct filter_origin {
	const char *inside; /* that folder's name in the tree */
	const char *above;  /* the tree's name as seen from that folder */
};

void filter_finish(struct filter *filter);
/* A later rule overrides an earlier one. Past 100,000 rules, more are ignored. */
void filter_add_file(struct filter *filter, struct filter_origin origin, struct span text);
/* A pattern as the user gave it, in which "#", "!" and spaces are not special. */
void filter_add_pattern(struct filter *filter, const char *pattern);

/* Looks at `name` alone: what is below an excluded folder is the caller's to leave out. */
bool filter_excludes(const struct filter *filter, const char *name, bool is_directory);
