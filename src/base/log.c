#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/strv.h"
#include "base/text.h"

static int log_fd = -1;
static struct strv secrets;

bool log_open(const char *path, struct error *error)
{
	log_close();
	log_fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0600);
	return log_fd >= 0 || error_set_errno(error, errno, "cannot open the log %s", path);
}

void log_close(void)
{
	if (log_fd >= 0)
		close(log_fd);
	log_fd = -1;
	for (size_t i = 0; i < secrets.count; i++)
		sodium_memzero(secrets.items[i], strlen(secrets.items[i]));
	strv_finish(&secrets);
}

bool log_enabled(void)
{
	return log_fd >= 0;
}

void log_mask(const char *secret)
{
	if (log_enabled() && secret && secret[0] && !strv_contains(&secrets, secret))
		strv_push(&secrets, secret);
}

/* Searches the original, so that a secret that overlaps another is still found whole. */
static void append_masked(struct buffer *line, const char *message)
{
	char *masked = xstrdup(message);
	for (size_t i = 0; i < secrets.count; i++) {
		const char *secret = secrets.items[i];
		for (const char *at = strstr(message, secret); at; at = strstr(at + 1, secret))
			memset(masked + (at - message), '*', strlen(secret));
	}
	text_append_printable(line, span_of(masked));
	free(masked);
}

void log_debug(const char *format, ...)
{
	if (!log_enabled())
		return;
	va_list arguments;
	va_start(arguments, format);
	char *message = xvasprintf(format, arguments);
	va_end(arguments);

	uint64_t now = clock_wall_ms();
	struct buffer line = {0};
	buffer_printf(&line, "%" PRIu64 ".%03u ", now / 1000, (unsigned)(now % 1000));
	append_masked(&line, message);
	buffer_append_byte(&line, '\n');
	write_all(log_fd, buffer_span(&line));
	buffer_finish(&line);
	sodium_memzero(message, strlen(message));
	free(message);
}
