#include "local/launch/gateway_setup.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>

#include "base/text.h"
#include "gateway/secrets/authority.h"
#include "gateway/secrets/placeholder.h"
#include "proto/network.h"
#include "store/named_secrets.h"
#include "store/secret.h"

static bool find_values(const struct sandbox_settings *settings, json_t *values,
                        struct error *error)
{
	for (size_t i = 0; i < settings->secrets.count; i++) {
		char name[SECRET_NAME_SIZE], *value;
		struct host_rule where;
		if (!secret_rule_parse(settings->secrets.items[i], name, &where, error) ||
		    !(value = named_secret_find(name, error)))
			return false;
		json_object_set_new(values, name, json_string(value));
		secret_free(value);
	}
	return true;
}

bool gateway_setup_check(const struct sandbox_settings *settings, struct error *error)
{
	json_t *values = json_object();
	bool found = find_values(settings, values, error);
	json_decref(values);
	return found;
}

/* Only the certificates: such a file may also hold a key. */
static void copy_certificates(const char *path, BIO *out)
{
	BIO *file = path ? BIO_new_file(path, "r") : NULL;
	char *kind, *header;
	unsigned char *bytes;
	long length;
	while (file && PEM_read_bio(file, &kind, &header, &bytes, &length)) {
		if (text_equals(kind, PEM_STRING_X509))
			PEM_write_bio(out, kind, "", bytes, length);
		OPENSSL_free(kind);
		OPENSSL_free(header);
		OPENSSL_clear_free(bytes, (size_t)length);
	}
	ERR_clear_error();
	BIO_free(file);
}

/* Most of these variables replace a program's list of authorities, so the file has them all. */
static char *gather_authorities(struct span own, struct strv *environment)
{
	static const char *const variables[] = {
		"SSL_CERT_FILE",  "CURL_CA_BUNDLE",      "REQUESTS_CA_BUNDLE", "PIP_CERT",
		"GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "DENO_CERT",          "CARGO_HTTP_CAINFO",
	};
	BIO *all = BIO_new(BIO_s_mem());
	BIO_write(all, own.data, (int)own.length);
	copy_certificates(getenv("SSL_CERT_FILE"), all);
	copy_certificates(authority_system_bundle(), all);
	char *text;
	long length = BIO_get_mem_data(all, &text);
	char *authorities = xstrndup(length > 0 ? text : "", (size_t)length);
	BIO_free(all);
	for (size_t i = 0; i < COUNT_OF(variables); i++)
		strv_pushf(environment, "%s=" SANDBOX_AUTHORITIES, variables[i]);
	return authorities;
}

bool gateway_setup_init(struct gateway_setup *setup, const struct sandbox_settings *settings,
                        struct strv *environment, struct error *error)
{
	*setup = (struct gateway_setup){0};
	if (settings->secrets.count == 0) {
		/* A proxy that opens TLS shows the sandbox certificates of its own authority. */
		if (settings->allowed_hosts.count > 0 && getenv("SSL_CERT_FILE"))
			setup->authorities = gather_authorities(span_of(""), environment);
		return true;
	}
	json_t *values = json_object();
	struct buffer certificate = {0}, key = secret_buffer();
	bool made = find_values(settings, values, error) &&
	            authority_generate(&certificate, &key, error);
	setup->secrets = json_pack("{so ss ss}", "values", values, "certificate",
	                           buffer_text(&certificate), "key", buffer_text(&key));
	if (made)
		setup->authorities = gather_authorities(buffer_span(&certificate), environment);
	for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at)) {
		const char *name = json_object_iter_key(at);
		strv_pushf(environment, "%s=%s", name, placeholder_for(name).text);
	}
	secret_buffer_finish(&key);
	buffer_finish(&certificate);
	return made;
}

void gateway_setup_finish(struct gateway_setup *setup)
{
	json_decref(setup->secrets);
	free(setup->authorities);
}
