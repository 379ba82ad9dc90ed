#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/event_printer.h"
#include "cli/outcome.h"
#include "client/monitor/monitor.h"
#include "store/secret.h"

enum {
	INHERITED_DESCRIPTORS = 1024,
	READ_SIZE = 4096,
};

static bool read_handover(struct buffer *message, struct error *error)
{
	ssize_t length = 0;
	while (message->length < MAILBOX_MESSAGE_LIMIT &&
	       (length = read(STDIN_FILENO, buffer_reserve(message, READ_SIZE), READ_SIZE)) > 0)
		buffer_commit(message, (size_t)length);
	return (length == 0 && message->length > 0) ||
	       error_set(error, ERROR_USAGE, "--handover is for dunemux's own use");
}

/* The client that waits for this process goes on. No thread has been started yet. */
static bool go_to_background(const struct mailbox *mailbox, struct error *error)
{
	pid_t pid = fork();
	if (pid > 0) {
		mailbox_sign(mailbox, pid);
		_exit(0);
	}
	if (pid < 0 || setsid() < 0 || chdir("/") != 0)
		return error_set_errno(error, errno, "cannot go to the background");
	/* Such as a pipe of the client's caller, who would wait for its end. Ours close on exec. */
	for (int fd = STDERR_FILENO + 1; fd < INHERITED_DESCRIPTORS; fd++) {
		if (fcntl(fd, F_GETFD) == 0)
			close(fd);
	}
	return true;
}

static void print_event(void *context, const struct fleet_event *event)
{
	event_print(event_describe(event));
}

static bool serve(struct invocation *invocation, struct mailbox *mailbox, struct span handover,
                  struct error *error)
{
	bool by_hand = handover.length == 0;
	if (by_hand)
		mailbox_sign(mailbox, getpid());
	else if (!go_to_background(mailbox, error))
		return false;
	struct outcome outcome = {0};
	struct scope *scope = scope_create(invocation->scope);
	struct fleet *fleet = monitor_start(
		scope, &(struct monitor_options){invocation->client, invocation->endpoints, mailbox,
	                                         handover, outcome_set,
	                                         by_hand ? print_event : NULL, &outcome});
	bool served = (!by_hand || event_watch_operands(invocation, fleet, error)) &&
	              outcome_await(&outcome, invocation, error);
	scope_destroy(scope);
	return served;
}

static bool run(struct invocation *invocation, struct error *error)
{
	bool is_handover = arguments_has(invocation->arguments, "handover");
	if (!is_handover && !invocation_check_endpoint(invocation, error))
		return false;
	struct buffer handover = secret_buffer();
	struct mailbox mailbox;
	bool succeeded = !is_handover || read_handover(&handover, error);
	if (succeeded) {
		succeeded = mailbox_open(&mailbox, buffer_span(&handover), error) &&
		            (mailbox.socket < 0 ||
		             serve(invocation, &mailbox, buffer_span(&handover), error));
		mailbox_finish(&mailbox);
	}
	secret_buffer_finish(&handover);
	return succeeded;
}

static const struct flag flags[] = {
	{"handover", 0, NULL, "how other commands start it: not for use by hand"},
	{0},
};

const struct command command_monitor = {
	.name = "monitor",
	.operands = "[SANDBOX...]",
	.summary = "Raise alerts with no client open",
	.details = "It starts by itself when it is needed, and ends when nothing runs. By hand it\n"
		   "stays in the foreground until interrupted, watches these sandboxes or all of\n"
		   "the endpoint's, and prints what `events` would.\n"
		   "\n"
		   "  dunemux monitor 'agent-*@prod'\n",
	.flags = flags,
	.max_operands = ANY_NUMBER,
	.no_endpoint = true,
	.run = run,
};
