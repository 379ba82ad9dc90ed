/* A list of rules that leave files out, as in one .gitignore. No I/O. */
#pragma once

#include "proto/json.h"

/* Zero-filled has no rules. A later rule overrides an earlier one. */
struct filter {
	struct filter_rule *rules;
	size_t count;
	size_t capacity;
	bool ignores_case;
};

enum filter_verdict {
	FILTER_NO_RULE,
	FILTER_EXCLUDED,
	FILTER_INCLUDED, /* by a rule that starts with "!" */
};

void filter_finish(struct filter *filter);
void filter_add_file(struct filter *filter, struct span text);
/* A pattern as the user gave it, in which "#", "!" and spaces are not special. */
void filter_add_pattern(struct filter *filter, const char *pattern);
/* The rules as an array of percent-encoded lines, and back. */
json_t *filter_to_json(const struct filter *filter);
void filter_add_json(struct filter *filter, const json_t *lines);

/*
 * `name` is a path from the folder that the rules belong to. It is judged alone: what is below an
 * excluded folder is the caller's to leave out.
 */
enum filter_verdict filter_match(const struct filter *filter, const char *name, bool is_directory);
