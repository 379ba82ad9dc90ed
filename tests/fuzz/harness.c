#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"

#define STATE SCRATCH "/dunemux"

typedef void target_function(struct span input);

static target_function *choose_target(void)
{
#define TARGET_ROW(name) {#name, fuzz_##name},
	static const struct {
		const char *name;
		target_function *function;
	} targets[] = {FUZZ_TARGETS(TARGET_ROW)};
	for (size_t i = 0; i < COUNT_OF(targets); i++)
		if (text_equals(targets[i].name, getenv("DUNEMUX_FUZZ_TARGET")))
			return targets[i].function;
	fputs("run this through tests/fuzz/confine, with the name of a target\n", stderr);
	_exit(EXIT_FAILURE);
}

static void move_home(void)
{
	static const char *const variables[] = {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
	                                        "XDG_RUNTIME_DIR", "XDG_STATE_HOME"};
	struct error error;
	CHECK(directory_create(STATE, 0700, &error));
	for (size_t i = 0; i < COUNT_OF(variables); i++)
		setenv(variables[i], SCRATCH, true);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static target_function *fuzz;
	if (!fuzz) {
		fuzz = choose_target();
		move_home();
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

char *take_text(struct span *input)
{
	struct span part;
	take_part(input, &part);
	return xstrndup(part.data, part.length);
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

void check_lines(struct span text)
{
	for (struct span line; text.length > 0;) {
		take_until(&text, "\n", &line);
		char *copy = xstrndup(line.data, line.length);
		CHECK(strlen(copy) == line.length && is_printable(copy));
		free(copy);
	}
}

void check_error(const struct error *error)
{
	CHECK(error->kind != ERROR_NONE && *error->cause);
	CHECK(is_printable(error->cause) && is_printable(error->next_step));
}

void check_outcome(void *unused, const struct error *error)
{
	if (error)
		check_error(error);
}

void write_scratch_file(const char *path, struct span contents)
{
	char *folder = path_dirname(path);
	struct error error;
	CHECK(directory_create(folder, 0700, &error) && file_replace(path, contents, 0600, &error));
	free(folder);
}

void write_state_file(const char *name, struct span contents)
{
	char *path = path_join(STATE, name);
	setenv("XDG_STATE_HOME", SCRATCH, true); /* the screen tests' rig moves it */
	write_scratch_file(path, contents);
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
