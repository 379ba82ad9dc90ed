#include "net/transport/dial.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/buffer.h"
#include "base/host.h"
#include "loop/private.h"
#include "net/transport/dial_error.h"
#include "net/transport/trust.h"

enum {
	CONNECT_TIMEOUT_SECONDS = 15,
	KEEPALIVE_IDLE_SECONDS = 15,
	KEEPALIVE_INTERVAL_SECONDS = 3,
	IDLE_CONNECTIONS = 32,
};

/* A loop's libcurl: the handles under way, and the connections kept for reuse. */
struct dialer {
	struct scope *scope;
	CURLM *multi;
	struct loop_timer *timer;
};

struct dialer_socket {
	struct scope *scope;
	struct dialer *dialer;
	struct loop_watch *watch;
	curl_socket_t fd;
};

struct dial {
	struct scope *scope;
	struct dialer *dialer;
	const struct destination *destination;
	CURL *handle;
	dial_callback done;
	void *context;
	char detail[CURL_ERROR_SIZE];
};

static void finish(CURL *handle, CURLcode result)
{
	char *owner;
	libcurl.easy_getinfo(handle, CURLINFO_PRIVATE, &owner);
	struct dial *dial = (struct dial *)owner;
	struct error error;
	if (result != CURLE_OK)
		dial_explain(handle, result, dial->detail, dial->destination->label, &error);
	dial->done(dial->context, result == CURLE_OK ? NULL : &error);
}

static void drive(struct dialer *dialer, curl_socket_t fd, int events)
{
	int count;
	libcurl.multi_socket_action(dialer->multi, fd, events, &count);
	for (CURLMsg *message; (message = libcurl.multi_info_read(dialer->multi, &count));)
		if (message->msg == CURLMSG_DONE)
			finish(message->easy_handle, message->data.result);
}

static void on_ready(void *context, unsigned events)
{
	const struct dialer_socket *socket = context;
	drive(socket->dialer, socket->fd,
	      (events & LOOP_READABLE ? CURL_CSELECT_IN : 0) |
	              (events & LOOP_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static void on_timer(void *dialer)
{
	drive(dialer, CURL_SOCKET_TIMEOUT, 0);
}

static struct dialer_socket *add_socket(struct dialer *dialer, curl_socket_t fd)
{
	struct scope *scope = scope_create(dialer->scope);
	struct dialer_socket *socket = scope_alloc(scope, sizeof(*socket));
	*socket = (struct dialer_socket){.scope = scope, .dialer = dialer, .fd = fd};
	socket->watch = loop_watch_create(scope, fd, on_ready, socket);
	libcurl.multi_assign(dialer->multi, fd, socket);
	return socket;
}

static int on_socket_change(CURL *handle, curl_socket_t fd, int what, void *dialer, void *known)
{
	struct dialer_socket *socket = known;
	if (what == CURL_POLL_REMOVE) {
		scope_destroy(socket ? socket->scope : NULL);
		return 0;
	}
	if (!socket)
		socket = add_socket(dialer, fd);
	if (socket->watch)
		loop_watch_set(socket->watch, (what & CURL_POLL_IN ? LOOP_READABLE : 0) |
		                                      (what & CURL_POLL_OUT ? LOOP_WRITABLE : 0));
	return 0;
}

static int on_timer_change(CURLM *multi, long delay_ms, void *context)
{
	struct dialer *dialer = context;
	if (delay_ms < 0)
		loop_timer_stop(dialer->timer);
	else
		loop_timer_start(dialer->timer, (uint64_t)delay_ms);
	return 0;
}

static void release_dialer(void *context)
{
	struct dialer *dialer = context;
	libcurl.multi_cleanup(dialer->multi);
	libcurl.global_cleanup();
}

static struct dialer *find_dialer(struct loop *loop)
{
	if (loop->dialer)
		return loop->dialer;
	libcurl.global_init(CURL_GLOBAL_DEFAULT);
	struct dialer *dialer = loop->dialer = scope_alloc(loop->services, sizeof(*dialer));
	dialer->scope = scope_create(loop->services);
	dialer->timer = loop_timer_create(dialer->scope, on_timer, dialer);
	dialer->multi = libcurl.multi_init();
	scope_on_destroy(loop->services, release_dialer, dialer);
	libcurl.multi_setopt(dialer->multi, CURLMOPT_SOCKETFUNCTION, on_socket_change);
	libcurl.multi_setopt(dialer->multi, CURLMOPT_SOCKETDATA, dialer);
	libcurl.multi_setopt(dialer->multi, CURLMOPT_TIMERFUNCTION, on_timer_change);
	libcurl.multi_setopt(dialer->multi, CURLMOPT_TIMERDATA, dialer);
	libcurl.multi_setopt(dialer->multi, CURLMOPT_MAXCONNECTS, (long)IDLE_CONNECTIONS);
	return dialer;
}

/* libcurl's own sockets would be inherited by every program that we start. */
static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
	return host_socket(address->family, address->socktype);
}

/* As in browsers, "<-loopback>" in no_proxy lifts the exception for loopback. */
static bool bypasses_proxy(const struct destination *destination)
{
	const char *exceptions = getenv("no_proxy");
	return destination->loopback && !(exceptions && strstr(exceptions, "<-loopback>"));
}

/*
 * A proxy that forwards plain HTTP may close after each reply without saying so, as tinyproxy does.
 * A POST that went out on that connection would fail, since it cannot safely be repeated.
 */
static bool may_be_forwarded(const struct destination *destination)
{
	return span_starts_with(span_of(destination->url), "http://") &&
	       !bypasses_proxy(destination) &&
	       (getenv("http_proxy") || getenv("all_proxy") || getenv("ALL_PROXY"));
}

static void set_destination(CURL *handle, const struct destination *destination)
{
	libcurl.easy_setopt(handle, CURLOPT_URL, destination->url);
	libcurl.easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
	libcurl.easy_setopt(handle, CURLOPT_FRESH_CONNECT, (long)may_be_forwarded(destination));
	libcurl.easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
	if (bypasses_proxy(destination))
		libcurl.easy_setopt(handle, CURLOPT_PROXY, "");
}

static void set_transport(CURL *handle)
{
	/* Under HTTP/2 a paused reply piles up in memory, and an upload takes three times as long.
	 */
	libcurl.easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	libcurl.easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
	libcurl.easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, open_socket);
	libcurl.easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_SECONDS);
	libcurl.easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
	libcurl.easy_setopt(handle, CURLOPT_TCP_KEEPIDLE, (long)KEEPALIVE_IDLE_SECONDS);
	libcurl.easy_setopt(handle, CURLOPT_TCP_KEEPINTVL, (long)KEEPALIVE_INTERVAL_SECONDS);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
	/* Otherwise cancelling waits for a name lookup that is under way. */
	libcurl.easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
#endif
}

static void release(void *context)
{
	struct dial *dial = context;
	libcurl.multi_remove_handle(dial->dialer->multi, dial->handle);
	libcurl.easy_cleanup(dial->handle);
}

struct dial *dial_create(struct scope *scope, const struct destination *destination)
{
	struct dial *dial = scope_alloc(scope, sizeof(*dial));
	dial->dialer = find_dialer(scope_loop(scope));
	dial->scope = scope;
	dial->destination = destination;
	dial->handle = libcurl.easy_init();
	scope_on_destroy(scope, release, dial);
	libcurl.easy_setopt(dial->handle, CURLOPT_PRIVATE, dial);
	libcurl.easy_setopt(dial->handle, CURLOPT_ERRORBUFFER, dial->detail);
	set_destination(dial->handle, destination);
	set_transport(dial->handle);
	return dial;
}

CURL *dial_handle(const struct dial *dial)
{
	return dial->handle;
}

static void on_trust_configured(void *context, const struct error *error)
{
	struct dial *dial = context;
	if (error)
		dial->done(dial->context, error);
	else
		libcurl.multi_add_handle(dial->dialer->multi, dial->handle);
}

void dial_start(struct dial *dial, dial_callback done, void *context)
{
	dial->done = done;
	dial->context = context;
	trust_configure(dial->scope, dial->handle, dial->destination->ca_file, on_trust_configured,
	                dial);
}
