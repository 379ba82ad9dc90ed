#include "gateway/secrets/tls.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"

enum {
	RESUMABLE_HOSTS = 16
};

struct tls_contexts {
	struct authority *authority;
	SSL_CTX *client, *server;
	pthread_mutex_t lock; /* of the rest */
	bool prepared;
	/* The latest with each host. To resume one saves reading and checking its certificates. */
	SSL_SESSION *sessions[RESUMABLE_HOSTS];
	size_t next_session;
};

static SSL_CTX *create_context(const SSL_METHOD *method)
{
	SSL_CTX *context = SSL_CTX_new(method);
	SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
	/* HTTP's own framing shows a message that was cut short. */
	SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION);
	SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE);
	SSL_CTX_set_read_ahead(context, true);
	SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
	return context;
}

/* Only HTTP/1.1 is read, so a program that offers HTTP/2 as well is told which. */
static int choose_protocol(SSL *server, const unsigned char **chosen, unsigned char *length,
                           const unsigned char *offered, unsigned offered_length, void *unused)
{
	static const unsigned char ours[] = "\x08http/1.1";
	return SSL_select_next_proto((unsigned char **)chosen, length, ours, sizeof(ours) - 1,
	                             offered, offered_length) == OPENSSL_NPN_NEGOTIATED
	               ? SSL_TLSEXT_ERR_OK
	               : SSL_TLSEXT_ERR_NOACK;
}

/* Where the session with that host is, or NULL. The lock must be held. */
static SSL_SESSION **find_session(struct tls_contexts *contexts, const char *host)
{
	for (SSL_SESSION **each = contexts->sessions; each < contexts->sessions + RESUMABLE_HOSTS;
	     each++)
		if (*each && text_equals(SSL_SESSION_get0_hostname(*each), host))
			return each;
	return NULL;
}

/* OpenSSL calls this only once the host's certificate has been accepted. */
static int keep_session(SSL *client, SSL_SESSION *session)
{
	struct tls_contexts *contexts = SSL_CTX_get_app_data(SSL_get_SSL_CTX(client));
	const char *host = SSL_get_app_data(client);
	/* A copy, since OpenSSL spoils the session of a connection that is cut. */
	SSL_SESSION *copy = SSL_SESSION_dup(session);
	if (!copy || !SSL_SESSION_set1_hostname(copy, host)) {
		SSL_SESSION_free(copy);
		return 0;
	}
	pthread_mutex_lock(&contexts->lock);
	SSL_SESSION **place = find_session(contexts, host);
	if (!place)
		place = &contexts->sessions[contexts->next_session++ % RESUMABLE_HOSTS];
	SSL_SESSION_free(*place);
	*place = copy;
	pthread_mutex_unlock(&contexts->lock);
	return 0;
}

/* Each is used once, and the host then gives a new one. */
static void offer_session(struct tls_contexts *contexts, SSL *client, const char *host)
{
	pthread_mutex_lock(&contexts->lock);
	SSL_SESSION **place = find_session(contexts, host);
	if (place) {
		SSL_set_session(client, *place);
		SSL_SESSION_free(*place);
		*place = NULL;
	}
	pthread_mutex_unlock(&contexts->lock);
}

struct tls_contexts *tls_contexts_create(struct authority *authority)
{
	struct tls_contexts *contexts = xmalloc(sizeof(*contexts));
	*contexts = (struct tls_contexts){authority, create_context(TLS_client_method()),
	                                  create_context(TLS_server_method()),
	                                  PTHREAD_MUTEX_INITIALIZER};
	SSL_CTX_set_verify(contexts->client, SSL_VERIFY_PEER, NULL);
	SSL_CTX_set_app_data(contexts->client, contexts);
	SSL_CTX_set_session_cache_mode(contexts->client,
	                               SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL);
	SSL_CTX_sess_set_new_cb(contexts->client, keep_session);
	SSL_CTX_set_num_tickets(contexts->server, 0);
	SSL_CTX_set_alpn_select_cb(contexts->server, choose_protocol, NULL);
	return contexts;
}

void tls_contexts_prepare(struct tls_contexts *contexts)
{
	pthread_mutex_lock(&contexts->lock);
	if (!contexts->prepared) {
		/* A static OpenSSL knows only where the system that built it keeps them. */
		const char *bundle = getenv("SSL_CERT_FILE") ? getenv("SSL_CERT_FILE")
		                                             : authority_system_bundle();
		if (bundle)
			SSL_CTX_load_verify_file(contexts->client, bundle);
		SSL_CTX_set_default_verify_dir(contexts->client);
		ERR_clear_error();
	}
	contexts->prepared = true;
	pthread_mutex_unlock(&contexts->lock);
}

static bool is_address(const char *host)
{
	struct in_addr address;
	return inet_pton(AF_INET, host, &address) == 1;
}

static SSL *fail(SSL *connection, const char *with, struct error *error)
{
	long verdict = connection ? SSL_get_verify_result(connection) : X509_V_OK;
	const char *reason = verdict != X509_V_OK ? X509_verify_cert_error_string(verdict)
	                                          : ERR_reason_error_string(ERR_peek_last_error());
	error_set(error, ERROR_TLS, "no TLS with %s: %s", with,
	          reason ? reason : "the connection ended");
	ERR_clear_error();
	SSL_free(connection);
	return NULL;
}

/* A read with a time limit fails with EINTR when the process is stopped or the machine sleeps. */
static bool shake_hands(SSL *connection, int (*shake)(SSL *connection))
{
	do {
		errno = 0;
		if (shake(connection) == 1)
			return true;
	} while (errno == EINTR);
	return false;
}

SSL *tls_connect(struct tls_contexts *contexts, int fd, const char *host, struct error *error)
{
	tls_contexts_prepare(contexts);
	SSL *client = SSL_new(contexts->client);
	if (client)
		offer_session(contexts, client, host);
	if (client && SSL_set_app_data(client, (char *)host) && SSL_set_fd(client, fd) &&
	    SSL_set1_host(client, host) &&
	    (is_address(host) || SSL_set_tlsext_host_name(client, host)) &&
	    shake_hands(client, SSL_connect))
		return client;
	return fail(client, host, error);
}

SSL *tls_accept(struct tls_contexts *contexts, int fd, const char *host, struct error *error)
{
	SSL *server = SSL_new(contexts->server);
	if (!server || !SSL_set_fd(server, fd) ||
	    !authority_certify(contexts->authority, server, host) ||
	    !shake_hands(server, SSL_accept))
		return fail(server, "the program in the sandbox", error);
	/* Nothing answers its last message, and a program may hold its request back until then. */
	setsockopt(fd, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
	const char *asked = SSL_get_servername(server, TLSEXT_NAMETYPE_host_name);
	if (asked ? strcasecmp(asked, host) == 0 : is_address(host))
		return server;
	error_set(error, ERROR_DENIED, "the name in the TLS handshake (SNI) is not %s", host);
	SSL_free(server);
	return NULL;
}
