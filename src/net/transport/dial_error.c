#include "net/transport/dial_error.h"

#include <openssl/x509_vfy.h>
#include <stdio.h>
#include <string.h>

#define ADVICE_PROXY "check https_proxy, http_proxy and no_proxy"
#define ADVICE_AUTHORITY "if it has a private authority, name its certificate with --ca-file"

static long number_of(CURL *handle, CURLINFO what)
{
	long number = 0;
	libcurl.easy_getinfo(handle, what, &number);
	return number;
}

static void explain_certificate(CURL *handle, const char *detail, const char *server,
                                struct error *error)
{
	const char *fault = detail, *advice = "";
	switch (number_of(handle, CURLINFO_SSL_VERIFYRESULT)) {
	case X509_V_ERR_CERT_HAS_EXPIRED:
		fault = "it has expired";
		advice = "have it renewed, or check this machine's clock";
		break;
	case X509_V_ERR_CERT_NOT_YET_VALID:
		fault = "it is not valid yet";
		advice = "check this machine's clock";
		break;
	case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
		fault = "it is self-signed";
		advice = "to trust it, name it with --ca-file";
		break;
	case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
	case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
	case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
		fault = "it comes from an unknown authority";
		advice = ADVICE_AUTHORITY;
		break;
	default:
		/* libcurl checks the name itself, and has no code for that. */
		if (strstr(detail, "subject name")) {
			fault = "it is for another name";
			advice = "check the host name in the URL";
		}
	}
	error_set(error, ERROR_TLS, "the certificate of %s was refused: %s", server, fault);
	error_advise(error, "%s", advice);
}

static void explain_proxy_refusal(long status, const char *server, struct error *error)
{
	enum error_kind kind =
		status == 401 || status == 403 || status == 407 ? ERROR_DENIED : ERROR_NETWORK;
	error_set(error, kind, "the proxy would not connect to %s (HTTP %ld)", server, status);
	error_advise(error, "%s",
	             status == 407 ? "put its user and password in https_proxy: "
	                             "http://USER:PASSWORD@HOST:PORT"
	                           : ADVICE_PROXY);
}

/* Only the detail tells whether it was a proxy that could not be reached: it names the host. */
static void explain_no_connection(CURL *handle, const char *detail, const char *server,
                                  struct error *error)
{
	int number = (int)number_of(handle, CURLINFO_OS_ERRNO);
	const char *reason = number ? strerror(number) : detail;
	char host[256] = "", port[8] = "";
	bool named = sscanf(detail, "Failed to connect to %255s port %7[0-9]", host, port) == 2;
	const char *colon = strrchr(server, ':');
	bool other_port = colon && !strchr(colon, ']') && strcmp(colon + 1, port) != 0;
	if (named && server[0] != '/' && (!strstr(server, host) || other_port)) {
		error_set(error, ERROR_NETWORK, "cannot connect to the proxy %s:%s: %s", host, port,
		          reason);
		error_advise(error, ADVICE_PROXY);
	} else {
		error_set(error, ERROR_NETWORK, "cannot connect to %s: %s", server, reason);
	}
}

static void explain_handshake(const char *detail, const char *server, struct error *error)
{
	/* A link that is cut during the handshake is worth another try. */
	bool cut = strstr(detail, "SYSCALL") || strstr(detail, "reset") || strstr(detail, "eof");
	error_set(error, cut ? ERROR_NETWORK : ERROR_TLS, "cannot set up TLS with %s: %s", server,
	          detail);
	if (strstr(detail, "wrong version number"))
		error_advise(error,
		             "it does not seem to speak TLS: check the URL's scheme and port");
}

void dial_explain(CURL *handle, CURLcode result, const char *detail, const char *server,
                  struct error *error)
{
	long proxy_status = number_of(handle, CURLINFO_HTTP_CONNECTCODE);
	if (proxy_status >= 300) {
		explain_proxy_refusal(proxy_status, server, error);
		return;
	}
	if (!detail[0])
		detail = libcurl.easy_strerror(result);

	switch (result) {
	case CURLE_COULDNT_RESOLVE_HOST:
		error_set(error, ERROR_NETWORK, "cannot find %s: the DNS lookup failed", server);
		error_advise(error, "check the URL and this machine's network");
		break;
	case CURLE_COULDNT_RESOLVE_PROXY:
		/* The detail may quote the variable, password and all. */
		error_set(error, ERROR_NETWORK, "cannot find the proxy for %s", server);
		error_advise(error, ADVICE_PROXY);
		break;
	case CURLE_COULDNT_CONNECT:
		explain_no_connection(handle, detail, server, error);
		break;
	case CURLE_OPERATION_TIMEDOUT:
		error_set(error, ERROR_TIMEOUT, "cannot connect to %s: no answer", server);
		break;
	case CURLE_PEER_FAILED_VERIFICATION:
		explain_certificate(handle, detail, server, error);
		break;
	case CURLE_SSL_CONNECT_ERROR:
		explain_handshake(detail, server, error);
		break;
	case CURLE_SSL_CACERT_BADFILE:
		error_set(error, ERROR_TLS, "cannot load the trusted certificates: %s", detail);
		error_advise(error, "a CA file must hold certificates in PEM form");
		break;
	case CURLE_UNSUPPORTED_PROTOCOL:
	case CURLE_WEIRD_SERVER_REPLY:
		error_set(error, ERROR_PROTOCOL, "%s does not speak HTTP", server);
		error_advise(error, "check the URL's scheme and port");
		break;
	case CURLE_URL_MALFORMAT:
		error_set(error, ERROR_USAGE, "the URL is not valid");
		break;
	case CURLE_GOT_NOTHING:
	case CURLE_ABORTED_BY_CALLBACK: /* a POST that libcurl would have sent again */
		error_set(error, ERROR_NETWORK, "%s closed the connection without a reply", server);
		break;
	case CURLE_PARTIAL_FILE:
		error_set(error, ERROR_NETWORK, "the reply from %s was cut short", server);
		break;
	default:
		error_set(error, ERROR_NETWORK, "the connection to %s failed: %s", server, detail);
	}
}
