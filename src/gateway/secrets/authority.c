#include "gateway/secrets/authority.h"

#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

enum {
	DAY_S = 24 * 60 * 60,
	LIFETIME_DAYS = 10 * 365,
	CACHED_CERTIFICATES = 64,
};

struct authority {
	X509 *certificate;
	EVP_PKEY *key;
	EVP_PKEY *server_key; /* of every certificate that it issues */

	pthread_mutex_t lock;
	struct {
		char *host;
		X509 *certificate;
	} cache[CACHED_CERTIFICATES];
	size_t next;
};

struct certificate_extension {
	int id;
	const char *value; /* NULL ends a list */
};

const char *authority_system_bundle(void)
{
	static const char *const bundles[] = {"/etc/ssl/certs/ca-certificates.crt",
	                                      "/etc/pki/tls/certs/ca-bundle.crt",
	                                      "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
	                                      "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
	for (size_t i = 0; i < COUNT_OF(bundles); i++)
		if (access(bundles[i], R_OK) == 0)
			return bundles[i];
	return NULL;
}

static bool extend(X509 *certificate, X509 *issuer, const struct certificate_extension *extensions)
{
	X509V3_CTX context = {0};
	X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
	bool added = true;
	for (; added && extensions->value; extensions++) {
		X509_EXTENSION *made =
			X509V3_EXT_conf_nid(NULL, &context, extensions->id, extensions->value);
		added = made && X509_add_ext(certificate, made, -1);
		X509_EXTENSION_free(made);
	}
	return added;
}

/* With no `issuer`, it signs itself. NULL on failure. */
static X509 *issue(const char *name, EVP_PKEY *key, const struct authority *issuer,
                   const struct certificate_extension *extensions)
{
	X509 *made = X509_new();
	X509 *parent = issuer ? issuer->certificate : made;
	uint64_t serial;
	if (made && X509_set_version(made, X509_VERSION_3) &&
	    RAND_bytes((unsigned char *)&serial, sizeof(serial)) == 1 &&
	    ASN1_INTEGER_set_uint64(X509_get_serialNumber(made), serial | 1) &&
	    X509_gmtime_adj(X509_getm_notBefore(made), -DAY_S) &&
	    X509_time_adj_ex(X509_getm_notAfter(made), LIFETIME_DAYS, 0, NULL) &&
	    X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
	                               (const unsigned char *)name, -1, -1, 0) &&
	    X509_set_issuer_name(made, X509_get_subject_name(parent)) &&
	    X509_set_pubkey(made, key) && extend(made, parent, extensions) &&
	    X509_sign(made, issuer ? issuer->key : key, EVP_sha256()))
		return made;
	X509_free(made);
	return NULL;
}

static void drain(BIO *memory, struct buffer *out)
{
	char *text;
	long length = BIO_get_mem_data(memory, &text);
	buffer_append(out, text, (size_t)length);
	BIO_free(memory);
}

bool authority_generate(struct buffer *certificate, struct buffer *key, struct error *error)
{
	static const struct certificate_extension extensions[] = {
		{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
		{NID_key_usage, "critical,keyCertSign"},
		{NID_subject_key_identifier, "hash"},
		{0},
	};
	EVP_PKEY *pair = EVP_EC_gen("P-256");
	X509 *made = pair ? issue("dunemux sandbox authority", pair, NULL, extensions) : NULL;
	BIO *public = BIO_new(BIO_s_mem()), *private = BIO_new(BIO_s_secmem());
	bool written = made && PEM_write_bio_X509(public, made) &&
	               PEM_write_bio_PrivateKey(private, pair, NULL, NULL, 0, NULL, NULL);
	drain(public, certificate);
	drain(private, key);
	X509_free(made);
	EVP_PKEY_free(pair);
	return written || error_set(error, ERROR_SYSTEM, "OpenSSL cannot make a certificate");
}

struct authority *authority_load(const char *certificate, const char *key)
{
	BIO *public = BIO_new_mem_buf(certificate, -1), *private = BIO_new_mem_buf(key, -1);
	struct authority loaded = {PEM_read_bio_X509(public, NULL, NULL, NULL),
	                           PEM_read_bio_PrivateKey(private, NULL, NULL, NULL),
	                           EVP_EC_gen("P-256"), PTHREAD_MUTEX_INITIALIZER};
	BIO_free(public);
	BIO_free(private);
	if (!loaded.certificate || !loaded.key || !loaded.server_key)
		return NULL;
	struct authority *authority = xmalloc(sizeof(*authority));
	*authority = loaded;
	return authority;
}

static X509 *issue_for_host(const struct authority *authority, const char *host)
{
	ASN1_OCTET_STRING *address = a2i_IPADDRESS(host);
	char *name = xasprintf("%s:%s", address ? "IP" : "DNS", host);
	const struct certificate_extension extensions[] = {
		{NID_subject_alt_name, name},
		{NID_basic_constraints, "critical,CA:FALSE"},
		{NID_key_usage, "critical,digitalSignature"},
		{NID_ext_key_usage, "serverAuth"},
		{NID_authority_key_identifier, "keyid"},
		{0},
	};
	X509 *made = issue("dunemux gateway", authority->server_key, authority, extensions);
	ASN1_OCTET_STRING_free(address);
	free(name);
	return made;
}

bool authority_certify(struct authority *authority, SSL *server, const char *host)
{
	pthread_mutex_lock(&authority->lock);
	size_t slot = 0;
	while (slot < CACHED_CERTIFICATES && !text_equals(authority->cache[slot].host, host))
		slot++;
	if (slot == CACHED_CERTIFICATES) {
		slot = authority->next++ % CACHED_CERTIFICATES;
		X509_free(authority->cache[slot].certificate);
		authority->cache[slot].certificate = issue_for_host(authority, host);
		xstrset(&authority->cache[slot].host, host);
	}
	bool used = SSL_use_certificate(server, authority->cache[slot].certificate) == 1 &&
	            SSL_use_PrivateKey(server, authority->server_key) == 1;
	pthread_mutex_unlock(&authority->lock);
	return used;
}
