#include "local/storage/records.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/unix_socket.h"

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
	char *folder = path_dirname(socket_path), *name = path_basename(socket_path);
	int fd = unix_socket_open(folder, name, SOCK_STREAM, false);
	if (fd >= 0 && send(fd, request, sizeof(request) - 1, MSG_NOSIGNAL) > 0)
		poll(&(struct pollfd){fd, POLLIN}, 1, FLUSH_TIMEOUT_MS);
	if (fd >= 0)
		close(fd);
	free(name);
	free(folder);
}
