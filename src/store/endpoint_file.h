/* The endpoints that the user has added. It holds no secret, and fails as a state file does. */
#pragma once

#include "base/error.h"
#include "store/key_store.h"

/* Owns its strings. */
struct endpoint_record {
	char *name;
	char *url;
	char *kind;        /* as it was when last tested; this and the next two may be NULL */
	char *key_command; /* for sh; prints the key */
	char *ca_file;
	bool allow_http;
	char key_id[SECRET_ID_SIZE]; /* in the key store; this and the next may be empty */
	char headers_id[SECRET_ID_SIZE];
};

/* `copy` is overwritten, not freed. */
void endpoint_record_copy(struct endpoint_record *copy, const struct endpoint_record *record);
void endpoint_record_finish(struct endpoint_record *record);

struct endpoint_file {
	struct endpoint_record *records; /* oldest first */
	size_t count;
	char *default_name; /* or NULL */
};

/* `file` starts zero-filled, and is to be finished whatever the result. */
bool endpoint_file_read(struct endpoint_file *file, struct error *error);
void endpoint_file_finish(struct endpoint_file *file);

/* A name that is taken is ERROR_CONFLICT. */
bool endpoint_file_add(const struct endpoint_record *record, struct error *error);
/* For these three, a name that is not there is ERROR_NOT_FOUND. */
bool endpoint_file_replace(const struct endpoint_record *record, struct error *error);
bool endpoint_file_remove(const char *name, struct error *error);
/* NULL leaves no default. */
bool endpoint_file_set_default(const char *name, struct error *error);
