#include <errno.h>
#include <getopt.h>
#include <malloc.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/agent.h"
#include "agent/files/workspace.h"
#include "agent/jobs/scarcity.h"
#include "agent/resident.h"
#include "base/startup.h"
#include "base/text.h"
#include "base/units.h"
#include "base/version.h"
#include "gateway/control.h"
#include "gateway/gateway.h"
#include "remote/far/stdio_server.h"
#include "remote/machine.h"
#include "remote/names.h"
#include "server/listener.h"

enum {
	EXIT_USAGE = 2,
};

static const char key_variable[] = "SANDBOX_API_KEY";
/* Not a flag, which an older agent would refuse: the Worker starts those too. */
static const char stay_variable[] = "DUNEMUX_STAY_ON_SIGTERM";
static const char records_variable[] = "DUNEMUX_RECORDS";
static const char budget_variable[] = "DUNEMUX_RECORD_BUDGET";

static const char usage[] =
	"Usage: dunemux-agent --listen ADDRESS [--workspace DIR]\n"
	"\n"
	"Makes this machine or container one sandbox, for dunemux or any createTerminal client.\n"
	"\n"
	"  --listen ADDR:PORT   Serve on TCP; port 0 picks one. Clients need the key that is in\n"
	"                       SANDBOX_API_KEY.\n"
	"  --listen unix:PATH   Serve on a unix socket that only this user can open.\n"
	"  --listen fd:N        Serve on an inherited listening socket.\n"
	"  --workspace DIR      The folder that clients know as /workspace. The default is\n"
	"                       /workspace or, if there is none, the current folder.\n"
	"  --cert FILE          Serve TLS with this PEM certificate chain.\n"
	"  --cert-key FILE      Its private key, unless that is in the same file.\n"
	"  --help, --version\n"
	"\n"
	"If DUNEMUX_RECORDS names a folder, the output of sessions is kept there, in at most\n"
	"DUNEMUX_RECORD_BUDGET bytes.\n";

struct agent_arguments {
	const char *listen;
	const char *workspace;
	const char *machine_socket; /* set if it is the agent of remote/machine.h */
	struct server_options server;
	const char *information; /* to print, in place of serving */
};

static bool parse_arguments(int argc, char **argv, struct agent_arguments *arguments,
                            struct error *error)
{
	static const struct option options[] = {
		{"listen", required_argument, NULL, 'l'},
		{"workspace", required_argument, NULL, 'w'},
		{&MACHINE_FLAG[2], required_argument, NULL, 'm'},
		{"cert", required_argument, NULL, 'c'},
		{"cert-key", required_argument, NULL, 'k'},
		{"help", no_argument, NULL, 'h'},
		{"version", no_argument, NULL, 'V'},
		{0},
	};
	for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
		if (option == 'l')
			arguments->listen = optarg;
		else if (option == 'w')
			arguments->workspace = optarg;
		else if (option == 'm')
			arguments->machine_socket = optarg;
		else if (option == 'c')
			arguments->server.certificate = optarg;
		else if (option == 'k')
			arguments->server.private_key = optarg;
		else if (option == 'h')
			arguments->information = usage;
		else if (option == 'V')
			arguments->information = "dunemux-agent " DUNEMUX_VERSION "\n";
		else
			return error_set(error, ERROR_USAGE,
			                 option == ':' ? "%s needs a value" : "unknown option %s",
			                 argv[optind - 1]);
	}
	if (optind < argc)
		return error_set(error, ERROR_USAGE, "unexpected argument \"%s\"", argv[optind]);
	if (arguments->server.private_key && !arguments->server.certificate)
		return error_set(error, ERROR_USAGE, "--cert-key needs --cert");
	return arguments->listen || arguments->machine_socket || arguments->information ||
	       error_set(error, ERROR_USAGE, "--listen is missing");
}

/* Returns NULL if there is none. Afterwards no child can inherit it, or find it through /proc. */
static char *take_key(void)
{
	char *value = getenv(key_variable);
	if (!value)
		return NULL;
	struct span trimmed = span_trim(span_of(value));
	char *key = trimmed.length > 0 ? xstrndup(trimmed.data, trimmed.length) : NULL;
	explicit_bzero(value, strlen(value));
	unsetenv(key_variable);
	prctl(PR_SET_DUMPABLE, 0);
	return key;
}

/* A container may start us with PATH alone. getpwuid would load libraries into a static agent. */
static void default_home(void)
{
	FILE *users = getenv("HOME") ? NULL : fopen("/etc/passwd", "re");
	if (!users)
		return;
	for (const struct passwd *user; (user = fgetpwent(users));) {
		if (user->pw_uid == getuid())
			setenv("HOME", user->pw_dir, false);
	}
	fclose(users);
}

/* Left alone, glibc gives each thread a heap of its own, and keeps the backlogs that are freed. */
static void keep_heap_small(void)
{
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_THRESHOLD, 2 * 1024 * 1024);
	mallopt(M_TRIM_THRESHOLD, 4 * 1024 * 1024);
}

static char *find_workspace(const char *given, struct error *error)
{
	const char *path = given ? given : access(WORKSPACE, F_OK) == 0 ? WORKSPACE : ".";
	char *workspace = realpath(path, NULL);
	struct stat status;
	if (workspace && stat(workspace, &status) == 0 && S_ISDIR(status.st_mode))
		return workspace;
	error_set_errno(error, workspace ? ENOTDIR : errno, "cannot use %s as the workspace", path);
	error_advise(error, "name a folder that exists with --workspace");
	free(workspace);
	return NULL;
}

static void keep_records(struct agent *agent)
{
	const char *folder = getenv(records_variable), *text = getenv(budget_variable);
	uint64_t budget;
	if (!text || !parse_number(span_of(text), UINT64_MAX, &budget))
		budget = RECORD_DEFAULT_BUDGET;
	if (budget > 0)
		budget = MAX(RECORD_MIN_BUDGET, MIN(budget, RECORD_MAX_BUDGET));
	if (folder)
		job_table_keep_records(&agent->jobs, folder, budget);
	unsetenv(records_variable);
	unsetenv(budget_variable);
}

static bool serve(struct agent_arguments *arguments, const char *workspace, const char *key,
                  struct error *error)
{
	const char *machine_socket = arguments->machine_socket;
	struct server_listener listener = {0};
	if (machine_socket ? (listener.fd = resident_detach(machine_socket, error)) < 0
	                   : !server_listener_open(&listener, arguments->listen, error))
		return false;
	if (listener.is_tcp && !key) {
		close(listener.fd);
		error_set(error, ERROR_DENIED, "will not listen on TCP without a key");
		return error_advise(error, "set %s to a long random secret", key_variable);
	}
	struct agent agent;
	arguments->server.listener = listener.fd;
	if (!agent_init(&agent, &arguments->server, workspace, listener.is_tcp ? key : NULL, error))
		return false;
	agent.stays_on_sigterm = getenv(stay_variable) != NULL;
	unsetenv(stay_variable);
	keep_records(&agent);
	printf("listening on %s\n", listener.address);
	fflush(stdout);
	if (machine_socket)
		resident_run(&agent, machine_socket);
	else
		agent_run(&agent);
	agent_finish(&agent);
	return true;
}

static int report(const struct error *error)
{
	fprintf(stderr, "dunemux-agent: %s\n", error->cause);
	if (error->next_step[0] || error->kind == ERROR_USAGE)
		fprintf(stderr, "  %s\n",
		        error->next_step[0] ? error->next_step : "see: dunemux-agent --help");
	return error->kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}

/* What a client runs on another machine. */
static int run_for_client(const char *flag)
{
	struct error error = {0};
	char checksum[CHECKSUM_SIZE];
	prepare_process();
	default_home();
	bool succeeded = text_equals(flag, STDIO_FLAG)
	                         ? stdio_server_run(&error)
	                         : own_checksum(checksum, &error) && puts(checksum) >= 0;
	return succeeded ? EXIT_SUCCESS : report(&error);
}

int main(int argc, char **argv)
{
	struct agent_arguments arguments = {0};
	struct error error = {0};
	if (argc == 2 && text_equals(argv[1], GATEWAY_FLAG)) {
		prepare_process();
		gateway_run(&error);
		return report(&error);
	}
	if (argc == 2 && (text_equals(argv[1], STDIO_FLAG) || text_equals(argv[1], CHECKSUM_FLAG)))
		return run_for_client(argv[1]);
	if (!parse_arguments(argc, argv, &arguments, &error))
		return report(&error);
	if (arguments.information)
		return fputs(arguments.information, stdout) < 0;

	prepare_process();
	keep_heap_small();
	/* The machine's agent forks, and its jobs are the user's own programs. */
	if (!arguments.machine_socket)
		scarcity_init();
	default_home();
	char *key = take_key();
	/* Jobs start where a login does, and a machine's own /workspace stays within reach. */
	if (arguments.machine_socket)
		arguments.workspace = ".";
	if (arguments.machine_socket && access(WORKSPACE, F_OK) == 0)
		workspace_drop_alias();
	char *workspace = find_workspace(arguments.workspace, &error);
	bool served = workspace && serve(&arguments, workspace, key, &error);
	free(workspace);
	free(key);
	return served ? EXIT_SUCCESS : report(&error);
}
