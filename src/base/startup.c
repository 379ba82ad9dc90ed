#include "base/startup.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
	/* A session or a connection takes a few, and the usual limit is 1,024. */
	DESCRIPTORS_WANTED = 8192
};

/* A socket or pipe that took one of their numbers would get what was meant for the user. */
static void occupy_standard_descriptors(void)
{
	int fd;
	do
		fd = open("/dev/null", O_RDWR);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

static void raise_descriptor_limit(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < DESCRIPTORS_WANTED) {
		limit.rlim_cur = MIN(limit.rlim_max, DESCRIPTORS_WANTED);
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/* The mask outlives exec, and `perf record`, for one, blocks SIGWINCH. */
static void unblock_signals(void)
{
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

void prepare_process(void)
{
	occupy_standard_descriptors();
	raise_descriptor_limit();
	unblock_signals();
}
