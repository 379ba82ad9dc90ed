#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/strv.h"
#include "base/text.h"
#include "base/thread.h"

enum {
	UNWRITTEN_LIMIT = 16 << 20
};

static atomic_bool enabled;
static int log_fd;
static pthread_t writer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all that follows */
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct strv secrets;
static struct buffer unwritten;
static size_t dropped_lines;

static void *write_lines(void *unused)
{
	for (bool open = true; open;) {
		pthread_mutex_lock(&lock);
		while (enabled && unwritten.length == 0)
			pthread_cond_wait(&changed, &lock);
		struct buffer lines = unwritten;
		if (dropped_lines > 0)
			buffer_printf(&lines, "(%zu lines came faster than the disk took them)\n",
			              dropped_lines);
		unwritten = (struct buffer){0};
		dropped_lines = 0;
		open = enabled;
		pthread_mutex_unlock(&lock);
		write_all(log_fd, buffer_span(&lines));
		buffer_finish(&lines);
	}
	return NULL;
}

bool log_open(const char *path, struct error *error)
{
	log_close();
	log_fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0600);
	enabled = log_fd >= 0;
	int failure = enabled ? thread_start(&writer, write_lines, NULL) : errno;
	if (failure && enabled)
		close(log_fd);
	enabled = !failure;
	return enabled || error_set_errno(error, failure, "cannot open the log %s", path);
}

void log_close(void)
{
	if (!enabled)
		return;
	pthread_mutex_lock(&lock);
	enabled = false;
	for (size_t i = 0; i < secrets.count; i++)
		sodium_memzero(secrets.items[i], strlen(secrets.items[i]));
	strv_finish(&secrets);
	pthread_cond_signal(&changed);
	pthread_mutex_unlock(&lock);
	pthread_join(writer, NULL);
	close(log_fd);
}

void log_mask(const char *secret)
{
	pthread_mutex_lock(&lock);
	if (enabled && secret && secret[0] && !strv_contains(&secrets, secret))
		strv_push(&secrets, secret);
	pthread_mutex_unlock(&lock);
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
	if (!enabled)
		return;
	va_list arguments;
	va_start(arguments, format);
	char *message = xvasprintf(format, arguments);
	va_end(arguments);

	uint64_t now = clock_wall_ms();
	pthread_mutex_lock(&lock);
	if (unwritten.length >= UNWRITTEN_LIMIT) {
		dropped_lines++;
	} else if (enabled) {
		buffer_printf(&unwritten, "%" PRIu64 ".%03u ", now / 1000, (unsigned)(now % 1000));
		append_masked(&unwritten, message);
		buffer_append_byte(&unwritten, '\n');
		pthread_cond_signal(&changed);
	}
	pthread_mutex_unlock(&lock);
	sodium_memzero(message, strlen(message));
	free(message);
}
