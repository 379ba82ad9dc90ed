/* The caller's side of command/control.h. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/unix_socket.h"
#include "base/words.h"
#include "cli/invocation.h"
#include "cli/output.h"
#include "command/control.h"
#include "store/plain_text.h"

enum {
	/* A TUI that is suspended never greets. */
	GREETING_TIMEOUT_MS = 2000,
	READ_SIZE = 4096,
};

/* NULL if none comes. A timeout of -1 is none. */
static json_t *receive(int fd, int timeout_ms)
{
	struct buffer text = {0};
	while ((text.length == 0 || text.data[text.length - 1] != '\n') &&
	       poll(&(struct pollfd){fd, POLLIN}, 1, timeout_ms) > 0) {
		ssize_t length = read(fd, buffer_reserve(&text, READ_SIZE), READ_SIZE);
		if (length <= 0)
			break;
		buffer_commit(&text, (size_t)length);
	}
	json_t *object = json_loadb(buffer_text(&text), text.length, 0, NULL);
	buffer_finish(&text);
	return object;
}

/* A connection to the TUI that was last used, or -1. */
static int connect_to_last_used(const char *folder)
{
	int chosen = -1;
	json_int_t latest = 0;
	DIR *listing = opendir(folder);
	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		if (!span_starts_with(span_of(entry->d_name), CONTROL_SOCKET_PREFIX))
			continue;
		int fd = unix_socket_open(folder, entry->d_name, SOCK_STREAM, false);
		if (fd < 0 && errno == ECONNREFUSED)
			unlinkat(dirfd(listing), entry->d_name, 0);
		if (fd < 0)
			continue;
		json_t *greeting = receive(fd, GREETING_TIMEOUT_MS);
		json_int_t used = json_integer_value(json_object_get(greeting, "used"));
		json_decref(greeting);
		int unwanted = used > latest ? chosen : fd;
		if (used > latest) {
			chosen = fd;
			latest = used;
		}
		if (unwanted >= 0)
			close(unwanted);
	}
	if (listing)
		closedir(listing);
	return chosen;
}

/* One argument alone is a whole line. Of several, each stays one word, whatever it holds. */
static void compose_line(const struct arguments *arguments, struct buffer *line)
{
	for (size_t i = 0; i < arguments->operand_count; i++) {
		const char *word = arguments->operands[i];
		if (arguments->operand_count == 1 || text_equals(word, ";"))
			buffer_append_text(line, word);
		else
			words_quote(line, text_equals(word, "\\;") ? ";" : word);
		buffer_append_byte(line, ' ');
	}
}

static bool send_request(int fd, const struct arguments *arguments, struct error *error)
{
	struct buffer line = {0};
	compose_line(arguments, &line);
	char *folder = path_absolute(".");
	json_t *request = json_pack("{ssso}", "line", buffer_text(&line), "folder",
	                            json_lossy_string(folder));
	char *text = request ? json_dumps(request, JSON_COMPACT) : NULL;
	bool sent = false;
	if (!text)
		error_set(error, ERROR_USAGE, "the command is not UTF-8");
	else if (strlen(text) >= CONTROL_MESSAGE_LIMIT)
		error_set(error, ERROR_LIMIT, "the command is longer than 1 MiB");
	else
		sent = (fcntl(fd, F_SETFL, 0) == 0 && write_all(fd, span_of(text)) &&
		        write_all(fd, span_of("\n"))) ||
		       error_set_errno(error, errno, "cannot send the command");
	free(text);
	json_decref(request);
	free(folder);
	buffer_finish(&line);
	return sent;
}

static bool report_result(int fd, struct error *error)
{
	json_t *result = receive(fd, -1);
	if (!result)
		return error_set(error, ERROR_CANCELLED, "the client ended before the command did");
	const char *output = json_get_string(result, "output");
	for (struct span rest = span_of(output ? output : ""), line;
	     plain_text_next_line(&rest, &line);)
		printf("%.*s\n", (int)line.length, line.data);
	const char *cause = json_get_string(result, "cause");
	const char *next_step = json_get_string(result, "next");
	if (cause) {
		error_set(error,
		          json_get_integer(result, "kind", ERROR_USAGE, ERROR_CANCELLED,
		                           ERROR_SYSTEM),
		          "%s", cause);
		error_advise(error, "%s", next_step ? next_step : "");
	}
	json_decref(result);
	return !cause;
}

static bool run(struct invocation *invocation, struct error *error)
{
	char *folder = path_runtime_directory(error);
	if (!folder)
		return false;
	int fd = connect_to_last_used(folder);
	free(folder);
	if (fd < 0) {
		error_set(error, ERROR_NOT_FOUND, "no full-screen client is running");
		return error_advise(error, "start one with: dunemux");
	}
	bool done = send_request(fd, invocation->arguments, error) && report_result(fd, error);
	close(fd);
	return done;
}

const struct command command_do = {
	.name = "do",
	.operands = "COMMAND...",
	.summary = "Run a command in the full-screen client that was last used",
	.details = "It takes the commands of the palette, and waits for the result. A lone ; goes\n"
		   "between two commands.\n"
		   "\n"
		   "  dunemux do split-below --size 30% -- make test\n"
		   "  dunemux do new-tab --sandbox web \\; send-keys 'git status' Enter\n"
		   "  dunemux do list-panes --json\n",
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.takes_command = true,
	.no_endpoint = true,
	.run = run,
};
