#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"

#define SCRATCH "/tmp/fuzz"
#define STATE SCRATCH "/dunemux"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!getenv("DUNEMUX_CONFINED")) {
		fputs("run this through tests/fuzz/confine\n", stderr);
		_exit(EXIT_FAILURE);
	}
	fuzz((struct span){size > 0 ? (const char *)data : "", size});
	return 0;
}

void check_failed(const char *condition, const char *file, int line)
{
	fprintf(stderr, "%s:%d: check failed: %s\n", file, line, condition);
	abort();
}

/* Takes all up to `mark`, and the mark. False, having taken everything, if there is none. */
static bool take_until(struct span *text, const char *mark, struct span *before)
{
	const char *found = memmem(text->data, text->length, mark, strlen(mark));
	*before = found ? span_first(*text, (size_t)(found - text->data)) : *text;
	*text = span_after(*text, before->length + strlen(mark));
	return found != NULL;
}

bool take_part(struct span *input, struct span *part)
{
	return take_until(input, "\n--\n", part) || part->length > 0;
}

void append_substituted(struct buffer *out, struct span text, const char *name, const char *value)
{
	for (bool found = true; found;) {
		struct span before;
		found = take_until(&text, name, &before);
		buffer_append_span(out, before);
		buffer_append_text(out, found ? value : "");
	}
}

bool same_bytes(const struct buffer *left, const struct buffer *right)
{
	return left->length == right->length &&
	       memcmp(buffer_text(left), buffer_text(right), left->length) == 0;
}

bool is_printable(const char *text)
{
	char *printable = text_printable(text);
	bool same = text_equals(printable, text);
	free(printable);
	return same;
}

void check_error(const struct error *error)
{
	CHECK(error->kind != ERROR_NONE && *error->cause);
	CHECK(is_printable(error->cause) && is_printable(error->next_step));
}

const char *scratch_folder(void)
{
	struct error error;
	CHECK(directory_create(STATE, 0700, &error));
	setenv("XDG_STATE_HOME", SCRATCH, true);
	return SCRATCH;
}

void write_state_file(const char *name, struct span contents)
{
	char *path = xasprintf("%s/dunemux/%s", scratch_folder(), name);
	struct error error;
	CHECK(file_replace(path, contents, 0600, &error));
	free(path);
}

bool state_file_holds(const char *name, struct span contents)
{
	char *path = xasprintf(STATE "/%s", name);
	struct buffer held = {0};
	struct error error;
	bool same = file_read(path, SIZE_MAX / 2, &held, &error) &&
	            held.length == contents.length &&
	            memcmp(buffer_text(&held), contents.data, contents.length) == 0;
	buffer_finish(&held);
	free(path);
	return same;
}
