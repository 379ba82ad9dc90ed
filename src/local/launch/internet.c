#include "local/launch/internet.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "gateway/inside/routes.h"
#include "local/system/programs.h"

#define DEVICE "tap0"
#define OR_HOST_NETWORK "or share this machine's network with --host-network"

enum {
	ROUTES_LIMIT = 64 * 1024
};

/* The namespaces come as the helper's stdin and stdout, since pasta closes all later ones. */
#define USER_NAMESPACE "/proc/self/fd/0"
#define NETWORK_NAMESPACE "/proc/self/fd/1"

static void add_slirp_options(struct strv *argv)
{
	strv_extend(argv, (const char *[]){"--configure", "--mtu=65520", "--disable-host-loopback",
	                                   "--enable-seccomp", "--userns-path", USER_NAMESPACE,
	                                   "--netns-type=path", NETWORK_NAMESPACE, DEVICE, NULL});
}

/* By default pasta joins the two loopbacks, port by port, and makes the gateway stand for ours. */
static void add_pasta_options(struct strv *argv)
{
	strv_extend(argv, (const char *[]){"--tcp-ports=none", "--udp-ports=none", "--tcp-ns=none",
	                                   "--udp-ns=none", "--no-map-gw", NULL});
	strv_extend(argv, (const char *[]){"--config-net", "--ipv4-only", "--address=10.0.2.100",
	                                   "--netmask=24", "--gateway=10.0.2.2", "--dns-forward",
	                                   INTERNET_RESOLVER, "--ns-ifname", DEVICE, NULL});
	strv_extend(argv, (const char *[]){"--foreground", "--quiet", "--no-netns-quit", "--userns",
	                                   USER_NAMESPACE, "--netns", NETWORK_NAMESPACE, NULL});
	/* Started by root it would become nobody, who may not enter the sandbox. */
	strv_pushf(argv, "--runas=%u:%u", geteuid(), getegid());
}

static bool choose_helper(struct strv *argv, struct error *error)
{
	static const struct {
		const char *name;
		void (*add_options)(struct strv *argv);
	} helpers[] = {{"slirp4netns", add_slirp_options}, {"pasta", add_pasta_options}};

	for (size_t i = 0; i < COUNT_OF(helpers); i++) {
		char *path = program_find(helpers[i].name);
		if (path) {
			strv_push(argv, path);
			helpers[i].add_options(argv);
			free(path);
			return true;
		}
	}
	error_set(error, ERROR_UNSUPPORTED, "--internet needs slirp4netns or pasta");
	return error_advise(error, "install the package slirp4netns, " OR_HOST_NETWORK);
}

/* Puts the namespaces among the request's descriptors. */
static bool start_in_namespaces(struct daemon_request *request, struct process agent,
                                struct error *error)
{
	struct network_namespace inside;
	if (!namespace_open(&inside, agent.pid, error))
		return false;
	request->descriptors.fds[STDIN_FILENO] = inside.user;
	request->descriptors.fds[STDOUT_FILENO] = inside.network;
	bool started = daemon_start(request, error);
	namespace_close(&inside);
	return started;
}

bool internet_start(struct process agent, int log_fd, daemon_recorder record, void *context,
                    struct error *error)
{
	struct strv argv = {0}, environment = {0};
	strv_push(&environment, "LANG=C");
	struct daemon_request request = {&argv,  &environment,      "/", {{-1, -1, log_fd}, 3},
	                                 record, .context = context};
	bool started = choose_helper(&argv, error) && start_in_namespaces(&request, agent, error);
	strv_finish(&environment);
	strv_finish(&argv);
	return started;
}

bool internet_ready(struct process agent)
{
	char *path = xasprintf("/proc/%d/net/route", agent.pid);
	struct buffer routes = {0};
	struct error ignored;
	/* The default route: to anywhere, with the flags "up" and "gateway". */
	bool ready = file_read(path, ROUTES_LIMIT, &routes, &ignored) &&
	             strstr(buffer_text(&routes), "\t0003\t");
	buffer_finish(&routes);
	free(path);
	return ready;
}

bool internet_confine(struct process agent, struct error *error)
{
	struct network_namespace inside;
	if (!namespace_open(&inside, agent.pid, error))
		return false;
	struct address_ranges ranges = {0};
	/* pasta would pass the rest of its own network on. Only halves outrank that one's route. */
	address_ranges_add(&ranges, address_range_parse("10.0.2.0", 25));
	address_ranges_add(&ranges, address_range_parse("10.0.2.128", 25));
	bool confined = private_ranges_list(&ranges, error) &&
	                routes_keep(&inside, DEVICE, &ranges,
	                            address_range_parse(INTERNET_RESOLVER, 32), error);
	free(ranges.items);
	namespace_close(&inside);
	return confined;
}

bool internet_explain(const char *printed, struct error *error)
{
	error_set(error, ERROR_UNSUPPORTED, "cannot give the sandbox a network: %s", printed);
	bool no_tunnel = access("/dev/net/tun", R_OK | W_OK) != 0;
	return error_advise(error, "%s, " OR_HOST_NETWORK,
	                    no_tunnel ? "get access to /dev/net/tun" : "mend that");
}
