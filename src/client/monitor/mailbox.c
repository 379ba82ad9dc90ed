#include "client/monitor/mailbox.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/unix_socket.h"

enum {
	/* A monitor that is starting or ending holds the lock, and has no socket. */
	ATTEMPTS = 500,
	PAUSE_MS = 10,
};

static const char socket_name[] = "monitor.socket";

bool mailbox_unseal(struct mailbox *mailbox, struct error *error)
{
	unlink(mailbox->socket_path);
	if (mailbox->socket >= 0)
		close(mailbox->socket);
	mailbox->socket = unix_socket_open(mailbox->folder, socket_name, SOCK_DGRAM, true);
	return mailbox->socket >= 0 ||
	       error_set_errno(error, errno, "cannot listen on %s", mailbox->socket_path);
}

static bool send_message(const struct mailbox *mailbox, struct span message)
{
	int fd = unix_socket_open(mailbox->folder, socket_name, SOCK_DGRAM, false);
	bool sent = fd >= 0 && send(fd, message.data, message.length, MSG_DONTWAIT) >= 0;
	if (fd >= 0)
		close(fd);
	return sent;
}

static bool report_other_monitor(const struct mailbox *mailbox, const char *trouble,
                                 struct error *error)
{
	char pid[16] = "";
	error_set(error, ERROR_CONFLICT, "a monitor %s", trouble);
	if (pread(mailbox->lock, pid, sizeof(pid) - 1, 0) <= 0)
		return false;
	return error_advise(error, "end it with: kill %.*s", (int)strspn(pid, "0123456789"), pid);
}

bool mailbox_open(struct mailbox *mailbox, struct span message, struct error *error)
{
	*mailbox = (struct mailbox){path_runtime_directory(error), .lock = -1, .socket = -1};
	if (!mailbox->folder)
		return false;
	mailbox->socket_path = path_join(mailbox->folder, socket_name);
	char *lock_path = path_join(mailbox->folder, "monitor.pid");
	mailbox->lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (mailbox->lock < 0)
		error_set_errno(error, errno, "cannot open %s", lock_path);
	free(lock_path);
	if (mailbox->lock < 0)
		return false;
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		if (flock(mailbox->lock, LOCK_EX | LOCK_NB) == 0)
			return mailbox_unseal(mailbox, error);
		if (message.length == 0)
			return report_other_monitor(mailbox, "is running already", error);
		if (send_message(mailbox, message))
			return true;
		poll(NULL, 0, PAUSE_MS);
	}
	return report_other_monitor(mailbox, "is running, and does not answer", error);
}

void mailbox_finish(struct mailbox *mailbox)
{
	if (mailbox->socket >= 0) {
		mailbox_seal(mailbox);
		close(mailbox->socket);
	}
	if (mailbox->lock >= 0)
		close(mailbox->lock);
	free(mailbox->socket_path);
	free(mailbox->folder);
}

void mailbox_sign(const struct mailbox *mailbox, int pid)
{
	if (ftruncate(mailbox->lock, 0) == 0)
		dprintf(mailbox->lock, "%d\n", pid);
}

bool mailbox_receive(const struct mailbox *mailbox, struct buffer *out)
{
	ssize_t length = recv(mailbox->socket, buffer_reserve(out, MAILBOX_MESSAGE_LIMIT),
	                      MAILBOX_MESSAGE_LIMIT, MSG_DONTWAIT);
	if (length > 0)
		buffer_commit(out, (size_t)length);
	return length > 0;
}

void mailbox_seal(const struct mailbox *mailbox)
{
	unlink(mailbox->socket_path);
}
