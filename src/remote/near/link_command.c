#include "remote/near/link_command.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/host.h"
#include "base/strv.h"
#include "loop/descriptor.h"
#include "loop/fd_io.h"

enum {
	KEPT_ERRORS = 4096,
	SHOWN_LINES = 2,
};

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc has done so */

/* After these, trying again does not help, and may get the user locked out. */
static const struct known_failure {
	const char *text;
	enum error_kind kind;
	const char *cause; /* in place of the program's words; or NULL */
	const char *next_step;
} known_failures[] = {
	{"IDENTIFICATION HAS CHANGED", ERROR_DENIED, "its host key has changed, so ssh refused it",
         "connect with ssh itself, which says more"},
	{"Host key verification failed", ERROR_DENIED, NULL, "connect once with ssh itself"},
	{"Permission denied (", ERROR_DENIED, NULL, "check the user, and your ssh key or password"},
	{"Too many authentication failures", ERROR_DENIED, NULL, "name a key in ~/.ssh/config"},
	{"(Forbidden)", ERROR_DENIED},
	{"\"sh\": executable file not found", ERROR_UNSUPPORTED,
         "it has no sh, which dunemux needs to put its agent there", "use an image with a shell"},
	{"`sh` not found", ERROR_UNSUPPORTED,
         "it has no sh, which dunemux needs to put its agent there", "use an image with a shell"},
};

static char *last_lines(const char *text)
{
	struct strv lines = {0}, last = {0};
	while (*(text += strspn(text, "\r\n"))) {
		size_t length = strcspn(text, "\r\n");
		strv_pushf(&lines, "%.*s", (int)length, text);
		text += length;
	}
	strv_extend(&last, strv_items(&lines) +
	                           (lines.count > SHOWN_LINES ? lines.count - SHOWN_LINES : 0));
	char *joined = strv_join(&last, " ");
	strv_finish(&last);
	strv_finish(&lines);
	return joined;
}

void command_explain_failure(const char *program, struct span said, struct error *error)
{
	char *all = xstrndup(said.data, said.length), *last = last_lines(all);
	const struct known_failure *known = NULL;
	for (size_t i = 0; !known && i < COUNT_OF(known_failures); i++)
		known = strstr(all, known_failures[i].text) ? &known_failures[i] : NULL;
	if (last[0])
		error_set(error, known ? known->kind : ERROR_NETWORK, "%s",
		          known && known->cause ? known->cause : last);
	if (last[0] && !known && !span_starts_with(span_of(last), program))
		error_wrap(error, "%s", program);
	if (known && known->next_step)
		error_advise(error, "%s", known->next_step);
	free(last);
	free(all);
}

void command_explain_missing(const char *program, struct error *error)
{
	error->kind = ERROR_UNSUPPORTED;
	error_advise(error, "install %s, and have it in your PATH", program);
}

static void on_errors(void *context, struct span bytes)
{
	struct buffer *errors = &((struct link_command *)context)->errors;
	buffer_append_span(errors, bytes);
	if (errors->length > KEPT_ERRORS)
		buffer_consume(errors, errors->length - KEPT_ERRORS);
}

/* It is never reaped, so the id is still its own. */
static void release(void *context)
{
	struct link_command *command = context;
	if (command->pid > 0)
		kill(command->pid, SIGTERM);
	buffer_finish(&command->errors);
}

/* Returns an errno, or 0. `ends` has a pipe for each of its stdin, stdout and stderr. */
static int spawn_on(int ends[3][2], const char *const *argv, pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_adddup2(&actions, ends[fd][fd != STDIN_FILENO], fd);
	sigset_t ignored_here;
	sigemptyset(&ignored_here);
	sigaddset(&ignored_here, SIGPIPE);
	posix_spawnattr_t attributes;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &ignored_here);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
	int failure = posix_spawnp(pid, argv[0], &actions, &attributes, (char **)argv, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return failure;
}

struct link_command *link_command_start(struct scope *scope, const char *const *argv,
                                        struct error *error)
{
	struct link_command *command = scope_alloc(scope, sizeof(*command));
	command->program = argv[0];
	scope_on_destroy(scope, release, command);

	int ends[3][2], failure = 0;
	struct scope *its_ends = scope_create(scope);
	for (int fd = STDIN_FILENO; !failure && fd <= STDERR_FILENO; fd++) {
		if (host_pipe(ends[fd], 0) != 0) {
			failure = errno;
			break;
		}
		descriptor_own(its_ends, ends[fd][fd != STDIN_FILENO]);
		descriptor_own(scope, ends[fd][fd == STDIN_FILENO]);
	}
	if (!failure)
		failure = spawn_on(ends, argv, &command->pid);
	scope_destroy(its_ends);
	if (failure) {
		error_set_errno(error, failure, "cannot run %s", argv[0]);
		command_explain_missing(argv[0], error);
		return NULL;
	}
	command->output = ends[STDIN_FILENO][1];
	command->input = ends[STDOUT_FILENO][0];
	fd_reader_create(scope, ends[STDERR_FILENO][0], &(struct fd_reader_callbacks){on_errors},
	                 command);
	return command;
}
