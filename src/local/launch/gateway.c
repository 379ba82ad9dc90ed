#include "local/launch/gateway.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "gateway/control.h"
#include "gateway/outside/proxy.h"
#include "local/launch/agent_socket.h"
#include "local/system/daemon.h"
#include "local/system/programs.h"
#include "proto/json.h"

struct gateway_start {
	const struct folder *folder;
	struct sandbox_run *run;
};

/* Releases `request`. The reply is a new reference. */
static json_t *ask(const struct folder *folder, json_t *request, struct error *error)
{
	int handle = open(folder->gateway, O_PATH | O_CLOEXEC);
	int fd = handle < 0 ? -1 : agent_socket_connect(handle);
	json_t *reply = NULL;
	if (fd >= 0) {
		control_limit_time(fd);
		reply = control_write(fd, json_incref(request)) ? control_read(fd) : NULL;
		close(fd);
	}
	if (handle >= 0)
		close(handle);
	json_decref(request);
	if (!reply) {
		error_set(error, ERROR_SYSTEM, "the gateway of sandbox \"%s\" does not answer",
		          folder->name);
		error_advise(error, "%s may say why; restart the sandbox to get a new one",
		             folder->log);
	}
	return reply;
}

static bool record(void *context, struct process process, struct error *error)
{
	const struct gateway_start *start = context;
	start->run->gateway = process;
	return run_write(start->folder, start->run, error);
}

static void pass_on(struct strv *environment, const char *const *names)
{
	for (; *names; names++)
		if (getenv(*names))
			strv_pushf(environment, "%s=%s", *names, getenv(*names));
}

/* The gateway works in another folder than we do. */
static void pass_on_path(struct strv *environment, const char *name)
{
	const char *value = getenv(name);
	char *real = value ? realpath(value, NULL) : NULL;
	if (value)
		strv_pushf(environment, "%s=%s", name, real ? real : value);
	free(real);
}

static bool start_program(struct gateway_start *start, int input, int listener, struct error *error)
{
	char *agent = program_find_agent(error);
	if (!agent)
		return false;
	struct strv argv = {0}, environment = {0};
	strv_extend(&argv, (const char *[]){agent, GATEWAY_FLAG, NULL});
	strv_push(&environment, "LANG=C");
	pass_on(&environment, proxy_variables);
	pass_on_path(&environment, "SSL_CERT_FILE");
	pass_on_path(&environment, "SSL_CERT_DIR");
	int log = open(start->folder->log, O_WRONLY | O_APPEND | O_CLOEXEC);
	struct daemon_request request = {
		.argv = &argv,
		.environment = &environment,
		.directory = "/",
		.descriptors = {{input, log, log, [GATEWAY_CONTROL_FD] = listener},
	                        GATEWAY_CONTROL_FD + 1},
		.record = record,
		.context = start,
	};
	bool started = daemon_start(&request, error);
	if (log >= 0)
		close(log);
	strv_finish(&environment);
	strv_finish(&argv);
	free(agent);
	return started;
}

/* The secrets go by a pipe, and so are in no argv, environment or file. */
static bool start(const struct folder *folder, const struct sandbox_settings *settings,
                  json_t *secrets, struct sandbox_run *run, struct error *error)
{
	int input[2];
	if (pipe2(input, O_CLOEXEC) != 0)
		return error_set_errno(error, errno, "cannot make a pipe");
	struct agent_socket listener;
	bool started =
		agent_socket_open(&listener, folder->gateway, error) &&
		start_program(&(struct gateway_start){folder, run}, input[0], listener.fd, error);
	agent_socket_close(&listener);
	close(input[0]);
	if (started) {
		json_t *message = json_pack("{si sb}", "agent", run->agent.pid, "internet",
		                            settings->network == SANDBOX_NETWORK_INTERNET);
		json_object_update(message, secrets);
		control_write(input[1], message);
	}
	close(input[1]);
	return started;
}

static json_t *rules_of(const struct sandbox_settings *settings)
{
	struct strv rules = {0};
	strv_extend(&rules, strv_items(&settings->allowed_hosts));
	strv_extend(&rules, strv_items(&settings->secrets));
	for (size_t i = 0; i < settings->host_ports.count; i++)
		strv_pushf(&rules, "localhost:%s", settings->host_ports.items[i]);
	json_t *request = json_pack("{so}", "rules", json_string_array(strv_items(&rules)));
	strv_finish(&rules);
	return request;
}

bool gateway_apply(const struct folder *folder, const struct sandbox_settings *settings,
                   json_t *secrets, struct sandbox_run *run, struct error *error)
{
	bool running = process_alive(run->gateway);
	if (!running && !sandbox_has_gateway(settings))
		return true;
	json_t *reply = running || start(folder, settings, secrets, run, error)
	                        ? ask(folder, rules_of(settings), error)
	                        : NULL;
	const char *failure = json_get_string(reply, "error");
	bool applied = reply && !failure;
	if (failure) {
		error_set(error, ERROR_CONFLICT, "%s", failure);
		error_advise(error, "end the program there that has that port, and try again");
	}
	json_decref(reply);
	return applied;
}

bool gateway_needs_restart(const struct sandbox_settings *before,
                           const struct sandbox_settings *after, const struct sandbox_run *run)
{
	for (size_t i = 0; i < after->secrets.count; i++)
		if (!strv_contains(&before->secrets, after->secrets.items[i]))
			return true;
	/* With --internet, the sandbox's resolv.conf names the gateway only if it started with one.
	 */
	return sandbox_has_gateway(after) && !process_alive(run->gateway) &&
	       (after->secrets.count > 0 || after->network == SANDBOX_NETWORK_INTERNET);
}

json_t *gateway_list_traffic(const struct folder *folder, const struct sandbox_settings *settings,
                             struct error *error)
{
	struct sandbox_run run;
	if (!run_read(folder, &run, error))
		return NULL;
	bool running = run.ready && process_alive(run.agent);
	bool has_none = !sandbox_has_gateway(settings) && !process_alive(run.gateway);
	run_finish(&run);
	if (!running) {
		error_set(error, ERROR_STOPPED, "sandbox \"%s\" is stopped", folder->name);
		error_advise(error, "start it with: dunemux new %s@local", folder->name);
		return NULL;
	}
	if (has_none)
		return json_array();
	json_t *reply = ask(folder, json_object(), error);
	json_t *traffic = json_incref(json_object_get(reply, "traffic"));
	json_decref(reply);
	return traffic;
}
