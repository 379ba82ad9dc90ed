#include "local/launch/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/digest.h"
#include "local/launch/agent_socket.h"
#include "local/launch/gateway.h"
#include "local/launch/gateway_setup.h"
#include "local/launch/guards.h"
#include "local/launch/internet.h"
#include "local/launch/isolation.h"
#include "local/launch/mounts.h"
#include "local/launch/populate.h"
#include "local/launch/project.h"
#include "local/limits/limits.h"
#include "local/storage/records.h"
#include "local/storage/settings.h"
#include "local/system/daemon.h"
#include "local/system/programs.h"
#include "proto/json.h"

enum {
	START_TIMEOUT_MS = 60 * 1000,
	CANCEL_CHECK_MS = 20,
	STDERR_TEXT_SIZE = 320,
	INFO_LIMIT = 4096,
	/* The launcher's descriptors, after the standard three. */
	LISTENER_FD = 3,
	INFO_FD = 4,
	FIRST_COPIED_FD = 5, /* these hold files for bubblewrap to copy into the sandbox */
};

struct local_launch {
	const struct folder *folder;
	const struct sandbox_settings *settings;
	const struct work *work;
	struct sandbox_run *run;
	bool lacks_overlays;
	uint64_t deadline;
	struct strv argv, environment;
	struct daemon_descriptors descriptors;
	struct guards guards;
	struct gateway_setup gateway;
	int log_fd, probe_fd, info_fd, git_config_fd;
};

struct stderr_text {
	char text[STDERR_TEXT_SIZE];
};

/* What the log holds from `offset` on, as one line. */
static struct stderr_text read_stderr(const struct local_launch *launch, off_t offset)
{
	struct stderr_text printed = {""};
	ssize_t count = pread(launch->log_fd, printed.text, sizeof(printed.text) - 1, offset);
	while (count > 0 && printed.text[count - 1] == '\n')
		printed.text[--count] = '\0';
	for (char *at = printed.text; (at = strchr(at, '\n'));)
		*at = ' ';
	return printed;
}

static bool may_wait(const struct local_launch *launch, struct error *error)
{
	if (work_cancelled(launch->work))
		return error_set(error, ERROR_CANCELLED, "cancelled");
	return clock_monotonic_ms() < launch->deadline ||
	       error_set(error, ERROR_TIMEOUT, "sandbox \"%s\" did not start in time",
	                 launch->folder->name);
}

static bool wait_readable(const struct local_launch *launch, int fd, struct error *error)
{
	while (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, CANCEL_CHECK_MS) <= 0)
		if (!may_wait(launch, error))
			return false;
	return true;
}

/* The launcher's descriptors can close before it has logged why, so wait for it to end. */
static bool explain_death(const struct local_launch *launch, struct error *error)
{
	while (process_alive(launch->run->launcher) && may_wait(launch, error))
		poll_pause();
	struct stderr_text printed = read_stderr(launch, 0);
	if (!launch->settings->no_isolation && isolation_explain(printed.text, error))
		return false;
	return error_set(error, ERROR_SYSTEM, "the agent of sandbox \"%s\" ended at once: %s",
	                 launch->folder->name, printed.text[0] ? printed.text : "it said nothing");
}

static bool build_command(struct local_launch *launch, const char *agent, struct error *error)
{
	const struct sandbox_settings *settings = launch->settings;
	populate_environment(launch->folder, settings, &launch->environment);
	if (settings->no_isolation) {
		char id[33];
		random_hex(id, sizeof(id));
		launch->run->mark = xasprintf("DUNEMUX_RUN=%s", id);
		strv_push(&launch->environment, launch->run->mark);
		strv_extend(&launch->argv,
		            (const char *[]){agent, "--workspace",
		                             settings_workspace(settings, launch->folder), NULL});
	} else {
		struct bubblewrap command = {&launch->argv, &launch->descriptors,
		                             launch->lacks_overlays, &launch->guards,
		                             &launch->git_config_fd};
		if (!gateway_setup_init(&launch->gateway, settings, &launch->environment, error) ||
		    !isolation_command(launch->folder, settings, agent, launch->gateway.authorities,
		                       INFO_FD, &command, error))
			return false;
		strv_extend(&launch->argv, (const char *[]){ISOLATED_AGENT, "--workspace",
		                                            project_path(settings), NULL});
	}
	strv_push(&launch->argv, "--listen");
	strv_pushf(&launch->argv, "fd:%d", LISTENER_FD);
	return true;
}

static bool open_log(struct local_launch *launch, struct error *error)
{
	/* A new file: the last run held the old one, and could change its mode. */
	unlink(launch->folder->log);
	launch->log_fd = open(launch->folder->log, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC,
	                      S_IRUSR | S_IWUSR);
	return launch->log_fd >= 0 ||
	       error_set_errno(error, errno, "cannot write %s", launch->folder->log);
}

static bool prepare(struct local_launch *launch, struct error *error)
{
	char *agent = program_find_agent(error);
	bool prepared =
		agent && settings_check_directory(launch->settings, error) &&
		(launch->run->socket = agent_socket_path(launch->folder, error)) &&
		populate_folders(launch->folder, launch->settings, error) &&
		guards_init(&launch->guards, launch->folder->name, launch->settings, error) &&
		local_records_prepare(launch->folder, launch->settings, &launch->environment,
	                              error) &&
		build_command(launch, agent, error) && open_log(launch, error);
	free(agent);
	return prepared;
}

static bool prepare_launcher(void *context)
{
	const struct local_launch *launch = context;
	return guards_prepare_launcher(&launch->guards);
}

static bool record_launcher(void *context, struct process process, struct error *error)
{
	const struct local_launch *launch = context;
	guards_confine_launcher(&launch->guards, launch->settings, process, launch->log_fd);
	launch->run->launcher = process;
	if (launch->settings->no_isolation)
		launch->run->agent = process;
	return run_write(launch->folder, launch->run, error);
}

static bool record_network(void *context, struct process process, struct error *error)
{
	const struct local_launch *launch = context;
	launch->run->network = process;
	return run_write(launch->folder, launch->run, error);
}

static bool start_launcher(struct local_launch *launch, const struct agent_socket *listener,
                           struct error *error)
{
	/* Not a pipe: were we killed, bubblewrap would die writing to it, and strand its child. */
	if (!launch->settings->no_isolation &&
	    (launch->info_fd = memfd_create("info", MFD_CLOEXEC)) < 0)
		return error_set_errno(error, errno, "cannot make a temporary file");
	struct daemon_request request = {
		.argv = &launch->argv,
		.environment = &launch->environment,
		.record = record_launcher,
		.prepare = prepare_launcher,
		.context = launch,
		.directory = settings_workspace(launch->settings, launch->folder),
		.descriptors = launch->descriptors,
	};
	int *fds = request.descriptors.fds;
	fds[STDIN_FILENO] = listener->handle;
	fds[STDOUT_FILENO] = fds[STDERR_FILENO] = launch->log_fd;
	fds[LISTENER_FD] = listener->fd;
	fds[INFO_FD] = launch->info_fd;
	return daemon_start(&request, error);
}

/* Our copy of the listener is closed, so that the agent's death ends the probe. */
static bool start_listening_agent(struct local_launch *launch, struct error *error)
{
	struct agent_socket listener;
	if (!agent_socket_open(&listener, launch->run->socket, error))
		return false;
	launch->probe_fd = agent_socket_probe(&listener, error);
	bool started = launch->probe_fd >= 0 && start_launcher(launch, &listener, error);
	agent_socket_close(&listener);
	if (started)
		project_send_git_config(launch->settings, &launch->git_config_fd);
	return started;
}

/* bubblewrap writes the agent's id before it lets the agent run. */
static bool identify_agent(const struct local_launch *launch, struct error *error)
{
	struct sandbox_run *run = launch->run;
	if (launch->settings->no_isolation)
		return true;
	char text[INFO_LIMIT];
	ssize_t length = pread(launch->info_fd, text, sizeof(text), 0);
	json_t *info = json_parse((struct span){text, length > 0 ? (size_t)length : 0});
	run->agent = process_identify((pid_t)json_get_integer(info, "child-pid", 1, INT32_MAX, 0));
	json_decref(info);
	return run->agent.pid ||
	       error_set(error, ERROR_SYSTEM, "cannot find the agent that bubblewrap started");
}

static bool await_answer(const struct local_launch *launch, struct error *error)
{
	char byte;
	return wait_readable(launch, launch->probe_fd, error) &&
	       (read(launch->probe_fd, &byte, 1) == 1 || explain_death(launch, error));
}

static bool connect_network(struct local_launch *launch, struct error *error)
{
	struct sandbox_run *run = launch->run;
	if (launch->settings->network != SANDBOX_NETWORK_INTERNET)
		return true;
	off_t log_size = lseek(launch->log_fd, 0, SEEK_END);
	if (!internet_start(run->agent, launch->log_fd, record_network, launch, error))
		return false;
	while (process_alive(run->network)) {
		if (internet_ready(run->agent))
			return internet_confine(run->agent, error);
		if (!may_wait(launch, error))
			return false;
		poll_pause();
	}
	return internet_explain(read_stderr(launch, log_size).text, error);
}

static bool declare_ready(const struct local_launch *launch, struct error *error)
{
	launch->run->ready = true;
	return may_wait(launch, error) && run_write(launch->folder, launch->run, error);
}

static void launch_finish(struct local_launch *launch)
{
	int fds[] = {launch->log_fd, launch->probe_fd, launch->info_fd, launch->git_config_fd};
	for (size_t i = 0; i < COUNT_OF(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	for (int i = FIRST_COPIED_FD; i < launch->descriptors.count; i++)
		close(launch->descriptors.fds[i]);
	guards_finish(&launch->guards);
	gateway_setup_finish(&launch->gateway);
	strv_finish(&launch->argv);
	strv_finish(&launch->environment);
}

static bool attempt(const struct folder *folder, const struct sandbox_settings *settings,
                    bool lacks_overlays, const struct work *work, struct sandbox_run *run,
                    struct error *error)
{
	struct local_launch launch = {
		.folder = folder,
		.settings = settings,
		.work = work,
		.run = run,
		.lacks_overlays = lacks_overlays,
		.deadline = clock_monotonic_ms() + START_TIMEOUT_MS,
		.descriptors.count = FIRST_COPIED_FD,
		.log_fd = -1,
		.probe_fd = -1,
		.info_fd = -1,
		.git_config_fd = -1,
	};
	bool running = prepare(&launch, error) && start_listening_agent(&launch, error) &&
	               folder_sync_settings(folder, error) && await_answer(&launch, error) &&
	               identify_agent(&launch, error) &&
	               limits_complete(settings, run->agent, error) &&
	               connect_network(&launch, error) &&
	               gateway_apply(folder, settings, launch.gateway.secrets, run, error) &&
	               buckets_start(folder, settings, run->agent, work, error) &&
	               declare_ready(&launch, error);
	launch_finish(&launch);
	struct error ignored;
	if (!running) {
		run_end(folder, run, &ignored);
		buckets_stop(folder, work, &ignored);
	}
	return running;
}

bool launch(const struct folder *folder, const struct sandbox_settings *settings,
            const struct work *work, struct sandbox_run *run, struct error *error)
{
	/* Overlays need bubblewrap 0.11 and Linux 5.11, and not every file system takes them. */
	return attempt(folder, settings, false, work, run, error) ||
	       (settings->with.count > 0 && strstr(error->cause, "overlay") &&
	        attempt(folder, settings, true, work, run, error));
}
