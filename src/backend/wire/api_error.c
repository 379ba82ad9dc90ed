#include "backend/wire/api_error.h"

#include <string.h>

#include "backend/wire/endpoint.h"
#include "base/text.h"
#include "remote/failure.h"

static const char check_url[] = "check that its URL is that of a sandbox bridge or an agent";

/* Bridges pass on a chain of class names: "terminal failed: RPCTransportError: the cause". */
static const char *without_class_names(const char *text)
{
	static const char marker[] = "Error: ";
	for (const char *found; (found = strstr(text, marker)) && found[strlen(marker)];)
		text = found + strlen(marker);
	return text;
}

static enum error_kind kind_of_handled(int status)
{
	switch (status) {
	case 403:
		return ERROR_DENIED;
	case 404:
		return ERROR_NOT_FOUND;
	case 405:
	case 501:
		return ERROR_UNSUPPORTED;
	case 409:
		return ERROR_CONFLICT;
	case 413:
	case 507:
		return ERROR_LIMIT;
	case 422:
		return ERROR_CORRUPT;
	default:
		return ERROR_REMOTE;
	}
}

static void explain_key(struct call *call, struct error *error)
{
	const struct endpoint *endpoint = call_endpoint(call);
	error_set(error, ERROR_DENIED, "endpoint \"%s\" %s (HTTP 401)", backend_name(call->backend),
	          endpoint->key ? "refused the key" : "needs a key");
	error_advise(error, "%s",
	             endpoint->key_advice ? endpoint->key_advice
	                                  : "put its key in SANDBOX_API_KEY");
	if (endpoint->fetch_credentials)
		backend_doubt(call->backend);
}

/* No JSON error came with it, so it is more likely from a gateway than from the server. */
static void explain_unhandled(const char *name, const struct http_reply *reply, struct error *error)
{
	int status = reply->status;
	const char *location = reply->headers ? http_reply_header(reply, "Location") : NULL;
	if (status >= 300 && status < 400) {
		error_set(error, ERROR_PROTOCOL, "endpoint \"%s\" redirects to %s (HTTP %d)", name,
		          location ? location : "another address", status);
		error_advise(error, "the key never follows a redirect: use the final URL or, for a "
		                    "login page, give its headers with --header-file");
	} else if (status == 403) {
		error_set(error, ERROR_DENIED, "endpoint \"%s\" refused access (HTTP 403)", name);
		error_advise(error, "if a gateway guards it, give its headers with --header-file");
	} else if (status >= 500 || status == 408) {
		error_set(error, ERROR_NETWORK, "endpoint \"%s\" failed (HTTP %d)", name, status);
		error_advise(error, "try again, or look at the deployment's logs");
	} else {
		error_set(error, ERROR_PROTOCOL, "endpoint \"%s\" answered HTTP %d", name, status);
		error_advise(error, check_url);
	}
}

void api_error_from_reply(struct call *call, const struct http_reply *reply, struct error *error)
{
	const char *name = backend_name(call->backend);
	json_t *body = json_parse(reply->body);
	const char *text = json_get_string(body, "error");
	bool is_relayed = call->origin && call->origin->kind == ORIGIN_COMMAND;
	if (is_relayed && failure_from_json(body, error)) {
		/* It is one of our own errors, whole. */
	} else if (reply->status == 401) {
		explain_key(call, error);
	} else if (reply->status == 429 || reply->status == 503) {
		call->retry_after_ms = reply->retry_after_ms;
		error_set(error, ERROR_BUSY, "endpoint \"%s\" is busy (HTTP %d)%s%s", name,
		          reply->status, text ? ": " : "", text ? text : "");
		error_advise(error, "try again later, or stop a sandbox that you do not need");
	} else if (text) {
		bool stopped = text_equals(json_get_string(body, "code"), "stopped");
		const char *advice = json_get_string(body, "advice");
		error_set(error, stopped ? ERROR_STOPPED : kind_of_handled(reply->status), "%s",
		          without_class_names(text));
		if (advice)
			error_advise(error, "%s", advice);
	} else {
		explain_unhandled(name, reply, error);
	}
	json_decref(body);
}

void api_error_from_transport(const struct call *call, const struct error *cause,
                              struct error *error)
{
	*error = *cause;
	if (call->origin && call->sandbox)
		error_wrap(error, "sandbox \"%s\"", call->sandbox);
	else
		error_wrap(error, "endpoint \"%s\"", backend_name(call->backend));
}

void api_error_restarted(const struct call *call, struct error *error)
{
	error_set(
		error, ERROR_STOPPED,
		"sandbox \"%s\" was restarted and came back empty: this %s and all files are gone",
		call->sandbox, job_kind_name(call->job.kind));
	error_advise(error, "start afresh with: dunemux new %s", call_operand(call));
}

void api_error_agent_gone(const struct call *call, struct error *error)
{
	error_set(error, ERROR_STOPPED,
	          "\"%s\" was stopped or restarted, and all that ran in it has ended",
	          call_operand(call));
	error_advise(error, "start afresh with: dunemux new %s", call_operand(call));
}

void call_fail_to_start(struct call *call, const struct job_options *job, const struct error *cause)
{
	struct error error = *cause;
	if (error.kind == ERROR_REMOTE) {
		error_wrap(&error, "cannot start the %s", job_kind_name(job->kind));
		if (job->argv[0] && strchr(job->argv[0], ' ') && strstr(error.cause, "not found"))
			error_advise(&error, "no shell reads it: give each word apart, or put "
			                     "sh -c before it");
	}
	call_end(call, &error);
}

void call_fail_bad_reply(struct call *call, const char *what)
{
	call_fail_advising(call, ERROR_PROTOCOL, check_url,
	                   "endpoint \"%s\" did not answer with %s", backend_name(call->backend),
	                   what);
}

bool call_refuse_long_list(struct call *call, size_t count, size_t limit, const char *what)
{
	if (count > limit)
		call_fail(
			call, ERROR_LIMIT,
			"endpoint \"%s\" lists more than %zu %s, which is the most that dunemux takes",
			backend_name(call->backend), limit, what);
	return count > limit;
}

const json_t *api_list_of(struct call *call, const json_t *reply, const char *key)
{
	const json_t *array = json_object_get(reply, key);
	if (!json_is_array(array)) {
		call_fail_bad_reply(call, key);
		return NULL;
	}
	return call_refuse_long_list(call, json_array_size(array), LISTED_ITEMS_MAX, key) ? NULL
	                                                                                  : array;
}
