/*
 * A request that works on files. All its calls on them are made by its type's step, on a thread
 * (server/work.h). The step leaves its answer in the request, and the loop then sends that.
 */
#pragma once

#include "agent/routes/routes.h"
#include "base/strv.h"
#include "server/work.h"
#include "tree/walk.h"

struct file_request;

struct file_request_type {
	void (*step)(struct file_request *request);
	const char *reply_type; /* of `output`; NULL answers 204, unless the step leaves `json` */
	/* If not 0, the step is called for the body: each time about this much has come, and at its
	 * end. */
	size_t body_batch;
	bool is_traffic; /* its bytes count as the sandbox's activity */
};

/* Whatever its fields hold goes with it. */
struct file_request {
	/* For the step to read. */
	char *path, *given_path; /* as in struct route_call */
	char *new_path, *given_new_path;
	struct strv names;
	uint64_t offset, length;
	bool flag;
	void *arguments; /* any more, in one block */
	struct buffer input;
	bool is_last_input;
	size_t steps; /* before this one */

	/* The step's to keep from one call to the next. */
	int fd;
	struct walk *walk;
	char *temporary; /* a file that is deleted with the request, if it is still there */

	/* The step's answer. */
	json_t *json;
	struct buffer output;
	bool continues;        /* call the step again, for more `output` */
	uint64_t reply_length; /* of all output, if it continues and that is known */

	/* The rest is private. */
	const struct file_request_type *type;
	struct agent *agent;
	struct exchange *exchange;
	struct server_work *work;
	struct buffer arrived;
	bool body_ended, has_begun, is_over;
	int status, failed_with;
	const char *code, *action, *subject;
	struct error error;
};

/* On the loop. The exchange owns the result. Set its arguments, and then start it or reply. */
NEVER_NULL struct file_request *file_request_create(const struct route_call *call,
                                                    const struct file_request_type *type);
void file_request_start(struct file_request *request);
/*
 * Creates it with the paths that the body lists under "names", and starts it, or else replies. Any
 * "digests" become its `arguments`: a uint64_t for each name.
 */
void file_request_start_on_names(const struct route_call *call,
                                 const struct file_request_type *type);

/* For the step: the answer is an error, as from reply_error or reply_errno. Each returns false. */
bool file_request_fail(struct file_request *request, int status, const char *code,
                       const char *format, ...) PRINTF_LIKE(4, 5);
bool file_request_fail_errno(struct file_request *request, int number, const char *action);
/* The same for a failure in src/tree. `number` is the errno that it left, or 0. */
bool file_request_fail_with(struct file_request *request, const struct error *error, int number);

/* For a long step: whether the client has gone. */
bool file_request_cancelled(const void *request);
