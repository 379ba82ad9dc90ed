#include "local/storage/records.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/files.h"

enum {
	FLUSH_TIMEOUT_MS = 2000
};

bool local_records_prepare(const struct folder *folder, const struct sandbox_settings *settings,
                           struct strv *environment, struct error *error)
{
	strv_pushf(environment, "DUNEMUX_RECORDS=%s",
	           settings->no_isolation ? folder->records : ISOLATED_RECORDS);
	if (settings->record_budget)
		strv_pushf(environment, "DUNEMUX_RECORD_BUDGET=%" PRIu64,
		           settings->record_budget == SETTING_NO_LIMIT ? 0
		                                                       : settings->record_budget);
	bool made = directory_create(folder->records, S_IRWXU, error);
	/* The sandbox may have changed its mode. */
	chmod(folder->records, S_IRWXU);
	return made;
}

void local_records_flush(const char *socket_path)
{
	static const char request[] =
		"POST /v1/records/flush HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n";
	/* The path may be too long for an address. */
	int handle = open(socket_path, O_PATH | O_CLOEXEC);
	if (handle < 0)
		return;
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", handle);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0 &&
	    send(fd, request, sizeof(request) - 1, MSG_NOSIGNAL) > 0)
		poll(&(struct pollfd){fd, POLLIN}, 1, FLUSH_TIMEOUT_MS);
	if (fd >= 0)
		close(fd);
	close(handle);
}
