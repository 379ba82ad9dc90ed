#include "local/storage/run.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/files.h"
#include "base/text.h"
#include "local/storage/records.h"
#include "proto/json.h"

enum {
	RUN_VERSION = 1,
	BOOT_ID_LIMIT = 64,
};

void run_finish(struct sandbox_run *run)
{
	free(run->socket);
	free(run->mark);
	*run = (struct sandbox_run){0};
}

/* Process ids and start times mean nothing after a reboot. The caller frees it. */
static char *read_boot_id(void)
{
	struct buffer id = {0};
	struct error ignored;
	file_read("/proc/sys/kernel/random/boot_id", BOOT_ID_LIMIT, &id, &ignored);
	buffer_truncate(&id, span_trim(buffer_span(&id)).length);
	return buffer_take(&id);
}

static struct process decode_process(const json_t *object, const char *key)
{
	const json_t *process = json_object_get(object, key);
	return (struct process){(pid_t)json_get_integer(process, "pid", 1, INT32_MAX, 0),
	                        (uint64_t)json_get_integer(process, "started", 0, INT64_MAX, 0)};
}

static json_t *encode_process(struct process process)
{
	return json_pack("{si sI}", "pid", process.pid, "started", (json_int_t)process.started);
}

bool run_read(const struct folder *folder, struct sandbox_run *run, struct error *error)
{
	*run = (struct sandbox_run){0};
	json_t *object = folder_read_json(folder->run, RUN_VERSION, error);
	if (!object)
		return error->kind != ERROR_UNSUPPORTED;
	char *boot = read_boot_id();
	const char *socket = json_get_string(object, "socket");
	struct buffer path = {0};
	if (text_equals(json_get_string(object, "boot"), boot) && socket &&
	    percent_decode(&path, span_of(socket)))
		*run = (struct sandbox_run){
			.agent = decode_process(object, "agent"),
			.launcher = decode_process(object, "launcher"),
			.network = decode_process(object, "network"),
			.gateway = decode_process(object, "gateway"),
			.socket = buffer_take(&path),
			.mark = xstrdup(json_get_string(object, "mark")),
			.ready = json_get_flag(object, "ready"),
		};
	buffer_finish(&path);
	free(boot);
	json_decref(object);
	return true;
}

bool run_write(const struct folder *folder, const struct sandbox_run *run, struct error *error)
{
	char *boot = read_boot_id();
	struct buffer socket = {0};
	percent_encode(&socket, span_of(run->socket), "/");
	json_t *object =
		json_pack("{si ss ss ss* sb}", "version", RUN_VERSION, "boot", boot, "socket",
	                  buffer_text(&socket), "mark", run->mark, "ready", run->ready);
	json_object_set_new(object, "agent", encode_process(run->agent));
	json_object_set_new(object, "launcher", encode_process(run->launcher));
	json_object_set_new(object, "network", encode_process(run->network));
	json_object_set_new(object, "gateway", encode_process(run->gateway));
	struct buffer text = {0};
	json_append_and_release(&text, object);
	bool written = file_replace_unsynced(folder->run, buffer_span(&text), 0600, error);
	folder_announce_change(folder);
	buffer_finish(&text);
	buffer_finish(&socket);
	free(boot);
	return written;
}

char *run_address(const struct sandbox_run *run)
{
	if (!run->ready || !process_alive(run->agent))
		return NULL;
	if (access(run->socket, F_OK) == 0)
		return xstrdup(run->socket);
	/* Logging out empties XDG_RUNTIME_DIR. The launcher's stdin still leads to the socket. */
	return xasprintf("/proc/%d/fd/%d", run->launcher.pid, STDIN_FILENO);
}

bool run_end(const struct folder *folder, struct sandbox_run *run, struct error *error)
{
	if (!run->socket)
		return true;
	char *address = run_address(run);
	if (address)
		local_records_flush(address);
	free(address);
	/* If we die half way, the next client finishes. A full disk must not stop us. */
	struct error ignored;
	if (run->ready) {
		run->ready = false;
		run_write(folder, run, &ignored);
	}
	unlink(run->socket);
	unlink(folder->gateway);

	if (!process_end_tree(run->agent, run->mark) || !process_end_tree(run->launcher, NULL) ||
	    !process_end_tree(run->network, NULL) || !process_end_tree(run->gateway, NULL)) {
		error_set(error, ERROR_SYSTEM, "some processes of sandbox \"%s\" would not end",
		          folder->name);
		return error_advise(error, "they may run as another user, or wait for a disk");
	}
	unlink(folder->run);
	folder_announce_change(folder);
	run_finish(run);
	return true;
}
