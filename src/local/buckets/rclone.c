#include "local/buckets/rclone.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "local/system/daemon.h"
#include "local/system/programs.h"
#include "store/named_secrets.h"
#include "store/secret.h"

enum {
	START_TIMEOUT_MS = 20 * 1000,
	TEXT_LIMIT = 4096,
};

struct rclone_run {
	const struct rclone *rclone;
	const struct bucket_mount *mount;
	const struct work *work;
	char *program;
	int process_fd, log_fd;
	/* Its config file, with the keys. It is in memory, and has no name. */
	int config_fd;
	struct process process;
};

bool rclone_init(struct rclone *rclone, const char *folder, struct error *error)
{
	char *runtime = path_runtime_directory(error), *name = path_basename(folder);
	*rclone = (struct rclone){xstrdup(folder), path_join(folder, "process"),
	                          path_join(folder, "log"), path_join(folder, "cache"),
	                          runtime ? xasprintf("%s/bucket-%s", runtime, name) : NULL};
	free(name);
	free(runtime);
	return rclone->mount_point != NULL;
}

void rclone_finish(struct rclone *rclone)
{
	free(rclone->folder);
	free(rclone->process);
	free(rclone->log);
	free(rclone->cache);
	free(rclone->mount_point);
}

/* The lock tells it from a process of a later boot. */
static struct process find_process(const struct rclone *rclone)
{
	char text[64] = "", *rest;
	int fd = open(rclone->process, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return (struct process){0};
	bool held = flock(fd, LOCK_SH | LOCK_NB) != 0 && read(fd, text, sizeof(text) - 1) > 0;
	close(fd);
	pid_t pid = (pid_t)strtol(text, &rest, 10);
	return held ? (struct process){pid, strtoull(rest, NULL, 10)} : (struct process){0};
}

bool rclone_is_running(const struct rclone *rclone)
{
	return process_alive(find_process(rclone));
}

uint64_t rclone_bytes_written(const struct rclone *rclone)
{
	struct buffer text = {0};
	char *path = xasprintf("/proc/%d/io", find_process(rclone).pid);
	file_read(path, TEXT_LIMIT, &text, &(struct error){0});
	const char *line = strstr(buffer_text(&text), "wchar:");
	uint64_t bytes = line ? strtoull(line + strlen("wchar:"), NULL, 10) : 0;
	buffer_finish(&text);
	free(path);
	return bytes;
}

static char *find_fusermount(void)
{
	char *program = program_find("fusermount3");
	return program ? program : program_find("fusermount");
}

void rclone_end(const struct rclone *rclone)
{
	process_end_tree(find_process(rclone), NULL);
	if (rmdir(rclone->mount_point) == 0 || errno == ENOENT)
		return;
	char *argv[] = {find_fusermount(), "-uzq", rclone->mount_point, NULL};
	pid_t child;
	if (argv[0] && posix_spawn(&child, argv[0], NULL, NULL, argv, (char *[]){NULL}) == 0)
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	free(argv[0]);
	rmdir(rclone->mount_point);
}

static bool find_tools(struct rclone_run *run, struct error *error)
{
	char *fusermount = find_fusermount();
	run->program = program_find("rclone");
	const char *missing = !run->program ? "rclone" : !fusermount ? "fuse3" : NULL;
	free(fusermount);
	if (!missing)
		return true;
	error_set(error, ERROR_UNSUPPORTED, "cannot mount a bucket: %s is not installed", missing);
	return error_advise(error, "install the package %s", missing);
}

static bool check_fuse(struct error *error)
{
	if (access("/dev/fuse", R_OK | W_OK) == 0)
		return true;
	error_set(error, ERROR_UNSUPPORTED, "cannot mount a bucket: /dev/fuse: %s",
	          strerror(errno));
	return error_advise(error, "let your user open it; a container needs --device /dev/fuse");
}

/* A value that was pasted may have a line's end after it. */
static void write_option(int fd, const char *name, const char *value)
{
	struct span trimmed = span_trim(span_of(value ? value : ""));
	size_t line = trimmed.length > 0 ? strcspn(trimmed.data, "\r\n") : 0;
	if (line > 0)
		dprintf(fd, "%s = %.*s\n", name, (int)MIN(line, trimmed.length), trimmed.data);
}

static bool write_config(const struct rclone_run *run, struct error *error)
{
	char *id = named_secret_find(BUCKET_KEY_ID, error);
	char *secret = id ? named_secret_find(BUCKET_SECRET_KEY, error) : NULL;
	int fd = run->config_fd;
	dprintf(fd, "[bucket]\ntype = s3\nno_check_bucket = true\n");
	write_option(fd, "provider", run->mount->url[0] ? "Other" : "AWS");
	write_option(fd, "endpoint", run->mount->url);
	write_option(fd, "region", getenv("AWS_REGION"));
	write_option(fd, "access_key_id", id);
	write_option(fd, "secret_access_key", secret);
	if (text_equals(id, getenv(BUCKET_KEY_ID)))
		write_option(fd, "session_token", getenv("AWS_SESSION_TOKEN"));
	bool found = secret != NULL;
	secret_free(id);
	secret_free(secret);
	return found;
}

static bool open_files(struct rclone_run *run, struct error *error)
{
	const struct rclone *rclone = run->rclone;
	int flags = O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
	if (!directory_create(rclone->cache, S_IRWXU, error) ||
	    !directory_create(rclone->mount_point, S_IRWXU, error))
		return false;
	return ((run->config_fd = memfd_create("config", MFD_CLOEXEC)) >= 0 &&
	        (run->log_fd = open(rclone->log, flags, 0600)) >= 0 &&
	        (run->process_fd = open(rclone->process, flags, 0600)) >= 0 &&
	        flock(run->process_fd, LOCK_EX) == 0) ||
	       error_set_errno(error, errno, "cannot write in %s", rclone->folder);
}

static bool record(void *context, struct process process, struct error *error)
{
	struct rclone_run *run = context;
	run->process = process;
	return (ftruncate(run->process_fd, 0) == 0 &&
	        dprintf(run->process_fd, "%d %" PRIu64 "\n", process.pid, process.started) > 0) ||
	       error_set_errno(error, errno, "cannot write %s", run->rclone->process);
}

/* Runs `rclone COMMAND BUCKET WORDS...`. */
static bool spawn(struct rclone_run *run, const char *command, const char *const *words, int output,
                  struct error *error)
{
	static const char *const variables[] = {
		"PATH",        "HOME",     "http_proxy", "https_proxy",   "HTTP_PROXY",
		"HTTPS_PROXY", "no_proxy", "NO_PROXY",   "SSL_CERT_FILE", "SSL_CERT_DIR"};
	struct strv argv = {0}, environment = {0};
	strv_extend(&argv, (const char *[]){run->program, command, "--config=/proc/self/fd/3",
	                                    "--contimeout=10s", "--timeout=30s", NULL});
	strv_pushf(&argv, "bucket:%s%s", run->mount->bucket, run->mount->prefix);
	strv_extend(&argv, words);
	strv_push(&environment, "LANG=C");
	for (size_t i = 0; i < COUNT_OF(variables); i++)
		if (getenv(variables[i]))
			strv_pushf(&environment, "%s=%s", variables[i], getenv(variables[i]));
	struct daemon_request request = {
		.argv = &argv,
		.environment = &environment,
		.directory = "/",
		.descriptors = {{run->process_fd, output, run->log_fd, run->config_fd}, 4},
		.record = record,
		.context = run,
	};
	bool started = daemon_start(&request, error);
	strv_finish(&environment);
	strv_finish(&argv);
	return started;
}

static bool may_wait(const struct rclone_run *run, uint64_t since, struct error *error)
{
	poll_pause();
	if (work_cancelled(run->work))
		return error_set(error, ERROR_CANCELLED, "cancelled");
	return clock_monotonic_ms() - since < START_TIMEOUT_MS ||
	       error_set(error, ERROR_TIMEOUT, "the server of bucket \"%s\" does not answer",
	                 run->mount->bucket);
}

/* Fails with the last line of the log, if that tells of a failure. */
static bool check_log(const struct rclone_run *run, struct error *error)
{
	char text[TEXT_LIMIT] = "";
	off_t size = lseek(run->log_fd, 0, SEEK_END);
	ssize_t length = pread(run->log_fd, text, sizeof(text) - 1, MAX(size - TEXT_LIMIT + 1, 0));
	const char *bucket = run->mount->bucket;
	if (length <= 0 || !(strcasestr(text, "error") || strcasestr(text, "failed")))
		return true;
	if (strstr(text, "directory not found") || strstr(text, "NoSuchBucket")) {
		error_set(error, ERROR_REMOTE, "there is no bucket \"%s\"%s%s", bucket,
		          run->mount->prefix[0] ? ", or it has no " : "", run->mount->prefix);
		return error_advise(error, "check its name, and --url");
	}
	if (strstr(text, "InvalidAccessKeyId") || strstr(text, "SignatureDoesNotMatch") ||
	    strstr(text, "AccessDenied") || strstr(text, "ode: 403") || strstr(text, "ode: 401")) {
		error_set(error, ERROR_DENIED, "the keys for bucket \"%s\" were refused", bucket);
		return error_advise(error, "check " BUCKET_KEY_ID " and " BUCKET_SECRET_KEY);
	}
	text[length - 1] = '\0';
	const char *last = strrchr(text, '\n');
	return error_set(error, ERROR_REMOTE, "cannot mount bucket \"%s\": rclone says: %s", bucket,
	                 last ? last + 1 : text);
}

/* rclone mounts with any keys, so list first. One name is proof enough, however large the bucket.
 */
static bool check_access(struct rclone_run *run, struct error *error)
{
	static const char *const words[] = {"--retries=1", "--low-level-retries=1", "--quiet",
	                                    NULL};
	int names = memfd_create("names", MFD_CLOEXEC);
	uint64_t since = clock_monotonic_ms();
	bool waiting = spawn(run, "lsf", words, names, error);
	while (waiting && process_alive(run->process) && lseek(names, 0, SEEK_CUR) == 0)
		waiting = may_wait(run, since, error);
	process_end_tree(run->process, NULL);
	close(names);
	return waiting && check_log(run, error);
}

static bool is_mounted(const struct rclone *rclone)
{
	struct stat inner, outer;
	char *parent = path_dirname(rclone->mount_point);
	bool mounted = stat(rclone->mount_point, &inner) == 0 && stat(parent, &outer) == 0 &&
	               inner.st_dev != outer.st_dev;
	free(parent);
	return mounted;
}

static bool serve(struct rclone_run *run, struct error *error)
{
	const char *words[] = {
		run->rclone->mount_point,
		"--cache-dir",
		run->rclone->cache,
		"--devname",
		BUCKET_DEVICE,
		"--vfs-cache-mode=writes",
		"--vfs-write-back=1s",
		"--vfs-cache-max-age=1m",
		"--dir-cache-time=10s",
		"--poll-interval=0",
		"--low-level-retries=3",
		run->mount->read_only ? "--read-only" : NULL,
		NULL,
	};
	uint64_t since = clock_monotonic_ms();
	if (!spawn(run, "mount", words, run->log_fd, error))
		return false;
	while (!is_mounted(run->rclone)) {
		if (!process_alive(run->process))
			return check_log(run, error) &&
			       error_set(error, ERROR_SYSTEM, "rclone ended at once");
		if (!may_wait(run, since, error))
			return false;
	}
	return true;
}

bool rclone_start(const struct rclone *rclone, const struct bucket_mount *mount,
                  const struct work *work, struct error *error)
{
	if (rclone_is_running(rclone) && is_mounted(rclone))
		return true;
	rclone_end(rclone);
	struct rclone_run run = {rclone, mount, work, NULL, -1, -1, -1};
	bool started = find_tools(&run, error) && open_files(&run, error) &&
	               write_config(&run, error) && check_access(&run, error) &&
	               check_fuse(error) && serve(&run, error);
	close(run.process_fd);
	close(run.log_fd);
	close(run.config_fd);
	free(run.program);
	if (!started)
		rclone_end(rclone);
	return started;
}
