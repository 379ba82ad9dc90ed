#include "remote/failure.h"

json_t *failure_to_json(const struct error *error)
{
	return json_pack("{s{si ss ss}}", "failure", "kind", error->kind, "cause", error->cause,
	                 "nextStep", error->next_step);
}

bool failure_from_json(const json_t *message, struct error *error)
{
	const json_t *failure = json_object_get(message, "failure");
	const char *cause = json_get_string(failure, "cause");
	const char *next_step = json_get_string(failure, "nextStep");
	if (!cause)
		return false;
	int64_t kind = json_get_integer(failure, "kind", ERROR_USAGE, ERROR_SYSTEM, ERROR_REMOTE);
	error_set(error, (enum error_kind)kind, "%s", cause);
	if (next_step)
		error_advise(error, "%s", next_step);
	return true;
}
