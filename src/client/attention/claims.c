#include "client/attention/claims.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/log.h"
#include "base/paths.h"

enum {
	JOBS_REMEMBERED = 1024,
	/* Where each client judges for itself, one reason within this time is one event. */
	SAME_EVENT_MS = 15000,
};

/* The latest of one job. */
struct claim {
	char job[CHECKSUM_SIZE];
	char reason[CHECKSUM_SIZE];
	uint64_t event_id; /* the agent's, or 0 */
	uint64_t time_ms;
	int pid;
};

static bool is_new(const struct claim *claim, const struct claim *before)
{
	if (claim->event_id)
		return claim->event_id > before->event_id;
	return claim->pid == before->pid || claim->time_ms - before->time_ms >= SAME_EVENT_MS ||
	       memcmp(claim->reason, before->reason, CHECKSUM_SIZE) != 0;
}

static bool record(int fd, const struct claim *claim)
{
	struct claim *claims = xcalloc(JOBS_REMEMBERED, sizeof(*claims));
	bool readable = read(fd, claims, JOBS_REMEMBERED * sizeof(*claims)) >= 0;
	size_t slot = 0;
	bool found = false;
	for (size_t i = 0; i < JOBS_REMEMBERED && !found; i++) {
		found = memcmp(claims[i].job, claim->job, CHECKSUM_SIZE) == 0;
		if (found || claims[i].time_ms < claims[slot].time_ms)
			slot = i;
	}
	bool won = !readable || !found || is_new(claim, &claims[slot]);
	free(claims);
	if (won && pwrite(fd, claim, sizeof(*claim), (off_t)(slot * sizeof(*claim))) < 0)
		log_debug("cannot record the claim of an alert");
	return won;
}

bool claim_event(const struct job_ref *job, const struct attention *attention)
{
	struct claim claim;
	memset(&claim, 0, sizeof(claim));
	claim.event_id = attention->by_agent ? attention->event_id : 0;
	claim.time_ms = clock_wall_ms();
	claim.pid = getpid();
	/* Not the endpoint, which two clients may know by different names. */
	char *name = xasprintf("%s/%s", job->sandbox.name, job->id);
	digest_of(span_of(name), claim.job);
	digest_of(span_of(attention->reason), claim.reason);
	free(name);

	char *folder = path_runtime_directory(&(struct error){0});
	char *path = folder ? path_join(folder, "alerts") : NULL;
	int fd = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
	bool won = fd < 0 || flock(fd, LOCK_EX) != 0 || record(fd, &claim);
	if (fd >= 0)
		close(fd);
	free(path);
	free(folder);
	return won;
}
