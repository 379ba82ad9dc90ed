#include "cli/commands/code/results.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/files.h"
#include "base/text.h"
#include "base/width.h"
#include "cli/commands/code/picture.h"
#include "cli/table.h"
#include "client/code/events.h"

enum {
	TABLE_CELL_COLS = 50
};

/* The length of the colour sequence at the start of `text`, or 0. Other controls are shown. */
static size_t colour_length(struct span text)
{
	if (!span_starts_with(text, "\033["))
		return 0;
	size_t at = 2;
	while (at < text.length &&
	       (text.data[at] == ';' || (text.data[at] >= '0' && text.data[at] <= '9')))
		at++;
	return at < text.length && text.data[at] == 'm' ? at + 1 : 0;
}

void results_print_text(FILE *file, struct span text)
{
	struct buffer safe = {0};
	if (isatty(fileno(file))) {
		for (size_t length; text.length > 0; text = span_after(text, length)) {
			uint32_t codepoint;
			length = colour_length(text);
			if (length > 0)
				continue;
			length = utf8_decode(text, &codepoint);
			if (codepoint == '\n' || codepoint == '\r' || codepoint == '\t')
				buffer_append_byte(&safe, text.data[0]);
			else
				text_append_printable(&safe, span_first(text, length));
		}
		text = buffer_span(&safe);
	}
	fwrite(text.data, 1, text.length, file);
	fflush(file);
	buffer_finish(&safe);
}

static void print_table(const json_t *rows)
{
	struct table table = {.columns = json_array_size(json_array_get(rows, 0))};
	for (size_t row = 0; row < json_array_size(rows); row++) {
		for (size_t column = 0; column < table.columns; column++) {
			struct buffer text = {0};
			text_append_fitted(
				&text, json_span(json_array_get(json_array_get(rows, row), column)),
				TABLE_CELL_COLS, "...");
			table_add(&table, row == 0 ? EMPHASIS_STRONG : EMPHASIS_NONE, "%s",
			          buffer_text(&text));
			buffer_finish(&text);
		}
	}
	table_print(&table);
}

/* The result's key for its picture, which is also a file's extension; or NULL. */
static const char *picture_format(const json_t *result)
{
	static const char *const formats[] = {"png", "jpeg", "svg"};
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (json_object_get(result, formats[i]))
			return formats[i];
	return NULL;
}

static void read_picture(const json_t *result, const char *format, struct buffer *bytes)
{
	struct span text = json_span(json_object_get(result, format));
	if (strcmp(format, "svg") == 0)
		buffer_append_span(bytes, text);
	else
		base64_decode(bytes, text);
}

static bool print_picture(const json_t *result, struct graphics_support *graphics)
{
	const char *format = picture_format(result);
	if (!format || !isatty(STDOUT_FILENO))
		return false;
	struct buffer bytes = {0};
	read_picture(result, format, &bytes);
	bool printed = picture_print(buffer_span(&bytes), graphics);
	buffer_finish(&bytes);
	return printed;
}

void results_print(const json_t *result, bool is_saved, struct graphics_support *graphics)
{
	if (print_picture(result, graphics))
		return;
	const json_t *table = json_object_get(result, "table");
	if (table && isatty(STDOUT_FILENO)) {
		print_table(table);
	} else {
		results_print_text(stdout, json_span(json_object_get(result, "text")));
		putchar('\n');
	}
	fflush(stdout);
	if (picture_format(result) && !is_saved)
		output_remark("that is a picture, which --out DIR saves");
}

bool results_save_picture(const json_t *result, const char *folder, unsigned *number,
                          struct error *error)
{
	const char *format = picture_format(result);
	if (!format)
		return true;
	char *path = NULL;
	int fd;
	do {
		free(path);
		path = xasprintf("%s/picture-%u.%s", folder, ++*number, format);
		fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	} while (fd < 0 && errno == EEXIST);
	struct buffer bytes = {0};
	read_picture(result, format, &bytes);
	bool saved = fd >= 0 && write_all(fd, buffer_span(&bytes));
	if (saved)
		output_message("saved %s", path);
	else
		error_set_errno(error, errno, "cannot write %s", path);
	if (fd >= 0)
		close(fd);
	buffer_finish(&bytes);
	free(path);
	return saved;
}
