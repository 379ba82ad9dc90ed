/*
 * A sandbox's TLS hello to the gateway. The input is its bytes, if it starts as a record does.
 * Otherwise a real client asks for the host in the first part, and offers the second as protocols.
 */
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "gateway/secrets/authority.h"
#include "gateway/secrets/tls.h"
#include "harness.h"

#define HOST "api.example"

static struct tls_contexts *gateway;
static SSL_CTX *clients;

static void create_contexts(void)
{
	struct buffer certificate = {0}, key = {0};
	struct error error;
	signal(SIGPIPE, SIG_IGN);
	CHECK(authority_generate(&certificate, &key, &error));
	gateway = tls_contexts_create(authority_load(buffer_text(&certificate), buffer_text(&key)));
	clients = SSL_CTX_new(TLS_client_method());
	buffer_finish(&certificate);
	buffer_finish(&key);
}

static bool accepts(int fd)
{
	struct error error;
	SSL *server = tls_accept(gateway, fd, HOST, &error);
	bool accepted = server != NULL;
	if (!accepted)
		check_error(&error);
	SSL_free(server);
	shutdown(fd, SHUT_RDWR);
	return accepted;
}

static void *shake_hands(void *client)
{
	SSL_connect(client);
	shutdown(SSL_get_fd(client), SHUT_WR);
	return NULL;
}

static void connect_client(struct span input, const int ends[2])
{
	char *host = take_text(&input);
	SSL *client = SSL_new(clients);
	SSL_set_fd(client, ends[1]);
	SSL_set_tlsext_host_name(client, host);
	SSL_set_alpn_protos(client, (const unsigned char *)input.data, (unsigned)input.length);
	ERR_clear_error();
	pthread_t thread;
	CHECK(pthread_create(&thread, NULL, shake_hands, client) == 0);
	CHECK(!accepts(ends[0]) || strcasecmp(host, HOST) == 0);
	pthread_join(thread, NULL);
	const unsigned char *protocol;
	unsigned length;
	SSL_get0_alpn_selected(client, &protocol, &length);
	CHECK(length == 0 ||
	      span_equals((struct span){(const char *)protocol, length}, "http/1.1"));
	SSL_free(client);
	free(host);
}

void fuzz_tls(struct span input)
{
	int ends[2];
	if (!gateway)
		create_contexts();
	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
	if (input.length > 0 && input.data[0] == SSL3_RT_HANDSHAKE) {
		CHECK(write_all(ends[1], input) && shutdown(ends[1], SHUT_WR) == 0);
		CHECK(!accepts(ends[0]));
	} else {
		connect_client(input, ends);
	}
	close(ends[0]);
	close(ends[1]);
}
