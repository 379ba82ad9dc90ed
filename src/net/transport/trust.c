#include "net/transport/trust.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"

enum {
	BUNDLE_LIMIT = 4 * 1024 * 1024
};

static const char *variable_or(const char *name, const char *fallback)
{
	const char *value = getenv(name);
	return value && value[0] ? value : fallback;
}

/* libcurl takes one file, so two have to be joined. */
static bool trust_both(CURL *handle, const char *bundle, const char *ca_file, struct error *error)
{
	struct buffer joined = {0};
	bool found = file_read(bundle, BUNDLE_LIMIT, &joined, error);
	buffer_append_byte(&joined, '\n');
	found = found && file_read(ca_file, BUNDLE_LIMIT, &joined, error);
	struct curl_blob blob = {joined.data, joined.length, CURL_BLOB_COPY};
	if (found)
		libcurl.easy_setopt(handle, CURLOPT_CAINFO_BLOB, &blob);
	else
		error->kind = ERROR_TLS;
	buffer_finish(&joined);
	return found;
}

bool trust_configure(CURL *handle, const char *ca_file, struct error *error)
{
	if (ca_file && access(ca_file, R_OK) != 0) {
		error_set_errno(error, errno, "cannot read the CA file %s", ca_file);
		error->kind = ERROR_TLS;
		return false;
	}

	/*
	 * A folder is read one certificate at a time, as needed. A bundle stalls the loop for some
	 * 50 ms, so the system's is used only where there is no folder.
	 */
	const curl_version_info_data *built = libcurl.version_info(CURLVERSION_NOW);
	const char *folder = variable_or("SSL_CERT_DIR", built->capath);
	const char *bundle = variable_or("CURL_CA_BUNDLE", folder ? NULL : built->cainfo);
	bundle = variable_or("SSL_CERT_FILE", bundle);

	libcurl.easy_setopt(handle, CURLOPT_CAPATH, folder);
	libcurl.easy_setopt(handle, CURLOPT_CAINFO, ca_file ? ca_file : bundle);
	return !(ca_file && bundle) || trust_both(handle, bundle, ca_file, error);
}
