#include "client/endpoints/access.h"

#include "base/text.h"
#include "client/endpoints/registry.h"
#include "store/secret.h"

json_t *endpoints_export_access(const struct endpoints *endpoints, const char *name)
{
	const struct credential_source *source = registry_find(endpoints, name);
	if (!source)
		return NULL;
	return json_pack("{ss ss* sb ss* ss*}", "url", source->record.url, "caFile",
	                 source->record.ca_file, "allowHttp", source->record.allow_http, "key",
	                 source->used_key, "headers", source->used_headers);
}

bool endpoints_import_access(struct endpoints *endpoints, const char *name, const json_t *access,
                             struct error *error)
{
	struct endpoint_record record = {
		.name = (char *)name,
		.url = (char *)json_get_string(access, "url"),
		.ca_file = (char *)json_get_string(access, "caFile"),
		.allow_http = json_get_flag(access, "allowHttp"),
	};
	if (!record.url)
		return error_set(error, ERROR_PROTOCOL, "an endpoint was handed over with no URL");
	struct credential_source *source = registry_find(endpoints, name);
	if (source && (!text_equals(source->record.url, record.url) ||
	               !text_equals(source->record.ca_file, record.ca_file))) {
		source->retired = true;
		client_retire_endpoint(endpoints->client, name);
	}
	if (!source || source->retired) {
		source = credential_source_create(endpoints->keyring, &record);
		if (!registry_add(endpoints, source, error))
			return false;
	}
	/* From now on it needs neither the key store nor a command. */
	source->stored = false;
	source->record.key_id[0] = source->record.headers_id[0] = '\0';
	source->record.allow_http |= record.allow_http;
	secret_set(&source->key, json_get_string(access, "key"));
	secret_set(&source->headers, json_get_string(access, "headers"));
	return true;
}
