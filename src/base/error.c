#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Formats aside first: the arguments often include the field that is being replaced. */
static PRINTF_LIKE(4, 0) void fill(char *field, size_t size, const char *suffix, const char *format,
                                   va_list arguments)
{
	char *head = xvasprintf(format, arguments);
	char *whole = suffix ? xasprintf("%s: %s", head, suffix) : xstrdup(head);
	text_copy_printable(field, size, span_trim(span_of(whole)));
	free(whole);
	free(head);
}

static enum error_kind kind_of_errno(int number)
{
	switch (number) {
	case ENOENT:
		return ERROR_NOT_FOUND;
	case EEXIST:
		return ERROR_CONFLICT;
	case EACCES:
	case EPERM:
		return ERROR_DENIED;
	default:
		return ERROR_SYSTEM;
	}
}

bool error_set(struct error *error, enum error_kind kind, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	fill(error->cause, sizeof(error->cause), NULL, format, arguments);
	va_end(arguments);
	error->kind = kind;
	error->next_step[0] = '\0';
	return false;
}

bool error_set_errno(struct error *error, int number, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	fill(error->cause, sizeof(error->cause), strerror(number), format, arguments);
	va_end(arguments);
	error->kind = kind_of_errno(number);
	error->next_step[0] = '\0';
	return false;
}

bool error_advise(struct error *error, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	fill(error->next_step, sizeof(error->next_step), NULL, format, arguments);
	va_end(arguments);
	return false;
}

bool error_wrap(struct error *error, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	fill(error->cause, sizeof(error->cause), error->cause, format, arguments);
	va_end(arguments);
	return false;
}

bool error_is_transient(const struct error *error)
{
	return error->kind == ERROR_NETWORK || error->kind == ERROR_TIMEOUT ||
	       error->kind == ERROR_BUSY;
}
