#include "net/transport/trust.h"

#include <stdlib.h>

#include "base/files.h"
#include "loop/work.h"

enum {
	BUNDLE_LIMIT = 4 * 1024 * 1024
};

static const char *variable_or(const char *name, const char *fallback)
{
	const char *value = getenv(name);
	return value && value[0] ? value : fallback;
}

struct bundle_reading {
	char *ca_file, *system_bundle; /* the latter may be NULL */
	struct buffer joined;
	bool found;
	struct error error;
	CURL *handle;
	void (*done)(void *context, const struct error *error);
};

/* libcurl takes one file, so two have to be joined. */
static void read_bundles(void *job, const struct work *work)
{
	struct bundle_reading *reading = job;
	struct buffer *joined = &reading->joined;
	struct error *error = &reading->error;
	reading->found = file_read(reading->ca_file, BUNDLE_LIMIT, joined, error) ||
	                 error_wrap(error, "cannot read the CA file");
	buffer_append_byte(joined, '\n');
	if (reading->found && reading->system_bundle)
		reading->found = file_read(reading->system_bundle, BUNDLE_LIMIT, joined, error);
	error->kind = ERROR_TLS;
}

static void on_bundles_read(void *context, void *job)
{
	const struct bundle_reading *reading = job;
	struct curl_blob blob = {reading->joined.data, reading->joined.length, CURL_BLOB_COPY};
	libcurl.easy_setopt(reading->handle, CURLOPT_CAINFO_BLOB, &blob);
	reading->done(context, reading->found ? NULL : &reading->error);
}

static void release_reading(void *job)
{
	struct bundle_reading *reading = job;
	free(reading->ca_file);
	free(reading->system_bundle);
	buffer_finish(&reading->joined);
	free(reading);
}

void trust_configure(struct scope *scope, CURL *handle, const char *ca_file,
                     void (*done)(void *context, const struct error *error), void *context)
{
	/*
	 * A folder is read one certificate at a time, as needed. A bundle stalls the loop for some
	 * 50 ms, so the system's is used only where there is no folder.
	 */
	const curl_version_info_data *built = libcurl.version_info(CURLVERSION_NOW);
	const char *folder = variable_or("SSL_CERT_DIR", built->capath);
	const char *bundle = variable_or("CURL_CA_BUNDLE", folder ? NULL : built->cainfo);
	bundle = variable_or("SSL_CERT_FILE", bundle);

	libcurl.easy_setopt(handle, CURLOPT_CAPATH, folder);
	libcurl.easy_setopt(handle, CURLOPT_CAINFO, bundle);
	if (!ca_file) {
		done(context, NULL);
		return;
	}
	static const struct work_type type = {read_bundles, on_bundles_read, release_reading};
	struct bundle_reading *reading = xmalloc(sizeof(*reading));
	*reading = (struct bundle_reading){xstrdup(ca_file), xstrdup(bundle), .handle = handle,
	                                   .done = done};
	work_start(scope, &type, reading, context);
}
