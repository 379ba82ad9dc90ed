#include "cli/output.h"

#include <errno.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#include "base/text.h"
#include "proto/json.h"
#include "proto/timestamp.h"

static const char *const emphasis_codes[] = {
	[EMPHASIS_STRONG] = "1",   [EMPHASIS_FAINT] = "2", [EMPHASIS_GOOD] = "32",
	[EMPHASIS_WARNING] = "33", [EMPHASIS_BAD] = "31",
};

static bool shows_emphasis(FILE *file)
{
	const char *refusal = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");
	return (!refusal || !*refusal) && terminal && !text_equals(terminal, "dumb") &&
	       isatty(fileno(file));
}

void output_text(FILE *file, enum emphasis emphasis, const char *text)
{
	char *printable = text_printable(text);
	if (emphasis != EMPHASIS_NONE && shows_emphasis(file))
		fprintf(file, "\033[%sm%s\033[m", emphasis_codes[emphasis], printable);
	else
		fputs(printable, file);
	free(printable);
}

void output_line(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	output_text(stdout, EMPHASIS_NONE, text);
	putchar('\n');
	free(text);
}

static void print_json(json_t *value, size_t layout)
{
	/* jansson leaves DEL and, unless told to write ASCII, the C1 controls as they are. */
	char *text = json_dumps(value, layout | JSON_ENSURE_ASCII);
	for (const char *at = text; at && *at; at++) {
		if (*at == '\x7f')
			fputs("\\u007f", stdout);
		else
			putchar(*at);
	}
	putchar('\n');
	free(text);
	json_decref(value);
}

void output_json(json_t *value)
{
	print_json(value, JSON_INDENT(2));
}

void output_json_line(json_t *value)
{
	print_json(value, JSON_COMPACT);
}

json_t *output_json_text(const char *text)
{
	return text && *text ? json_lossy_string(text) : json_null();
}

json_t *output_json_time(uint64_t milliseconds)
{
	return milliseconds > 0 ? json_string(timestamp_format(milliseconds).text) : json_null();
}

/* A terminal in raw mode does not return the carriage by itself. */
static const char *message_line_end(void)
{
	struct termios modes;
	return tcgetattr(STDERR_FILENO, &modes) == 0 && !(modes.c_oflag & OPOST) ? "\r\n" : "\n";
}

static void print_message(enum emphasis emphasis, const char *text)
{
	fflush(stdout);
	output_text(stderr, emphasis, "dunemux: ");
	output_text(stderr, EMPHASIS_NONE, text);
	fputs(message_line_end(), stderr);
}

void output_message(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	print_message(EMPHASIS_WARNING, text);
	free(text);
}

void output_warning(void *context, const char *text)
{
	output_message("%s", text);
}

void output_remark(const char *format, ...)
{
	if (!isatty(STDERR_FILENO))
		return;
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	print_message(EMPHASIS_FAINT, text);
	free(text);
}

void output_error(const struct error *error)
{
	print_message(EMPHASIS_BAD, error->cause);
	if (error->next_step[0])
		fprintf(stderr, "  %s%s", error->next_step, message_line_end());
}

bool output_flush(struct error *error)
{
	if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
		return true;
	return error_set_errno(error, errno, "cannot write to standard output");
}
