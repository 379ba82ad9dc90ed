/* rclone keeps a file at cache/vfs/REMOTE/NAME, and notes on it at cache/vfsMeta/REMOTE/NAME. */
#include "local/buckets/pending.h"

#include <fts.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/paths.h"
#include "base/strv.h"
#include "proto/json.h"

enum {
	LOOK_INTERVAL_MS = 100,
	/* Uploads have stalled once rclone writes less than this much in this long. */
	STALL_BYTES = 64 * 1024,
	STALL_MS = 15 * 1000,
	/* A server that takes each file and then refuses it never stalls them. */
	TOTAL_MS = 10 * 60 * 1000,
};

/* Notes that cannot be read are being written, or were cut off. */
static bool is_unsent(const char *notes_path, const char *kept, const char *name)
{
	char *data = path_join(kept, name);
	json_t *notes = json_load_file(notes_path, 0, NULL);
	bool unsent = (!notes || json_get_flag(notes, "Dirty")) && access(data, F_OK) == 0;
	json_decref(notes);
	free(data);
	return unsent;
}

static void list_unsent(const struct rclone *rclone, const char *kept, struct strv *names)
{
	char *top = path_join(rclone->cache, "vfsMeta/bucket");
	FTS *tree = fts_open((char *[]){top, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	for (const FTSENT *entry; tree && (entry = fts_read(tree));)
		if (entry->fts_info == FTS_F &&
		    is_unsent(entry->fts_path, kept, entry->fts_path + strlen(top) + 1))
			strv_pushf(names, "s3:/%s", entry->fts_path + strlen(top));
	if (tree)
		fts_close(tree);
	free(top);
}

bool pending_await(const struct rclone *rclone, const struct work *work, struct error *error)
{
	char *kept = path_join(rclone->cache, "vfs/bucket");
	struct strv names = {0};
	uint64_t began = clock_monotonic_ms(), progressed = began, now = began, written = 0;
	list_unsent(rclone, kept, &names);
	while (names.count > 0 && now - progressed < STALL_MS && now - began < TOTAL_MS &&
	       rclone_is_running(rclone) && !work_cancelled(work)) {
		poll(NULL, 0, LOOK_INTERVAL_MS);
		size_t before = names.count;
		strv_finish(&names);
		list_unsent(rclone, kept, &names);
		now = clock_monotonic_ms();
		if (names.count < before || rclone_bytes_written(rclone) > written + STALL_BYTES) {
			progressed = now;
			written = rclone_bytes_written(rclone);
		}
	}
	bool sent = names.count == 0;
	if (!sent) {
		char *all = strv_join(&names, ", ");
		error_set(error, ERROR_REMOTE, "%zu file%s not written, and kept in %s: %s",
		          names.count, names.count == 1 ? " was" : "s were", kept, all);
		error_advise(error,
		             "sending goes on whenever the sandbox runs; to give up, stop it "
		             "and delete that folder");
		free(all);
	}
	strv_finish(&names);
	free(kept);
	return sent;
}
