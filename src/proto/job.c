#include "proto/job.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/text.h"
#include "proto/timestamp.h"

void job_finish(struct job *job)
{
	strv_finish(&job->command);
	free(job->cwd);
	free(job->directory);
	free(job->foreground);
	free(job->record_error);
	strv_finish(&job->activity.asking);
	*job = (struct job){0};
}

void job_copy(struct job *copy, const struct job *job)
{
	*copy = *job;
	copy->command = (struct strv){0};
	strv_extend(&copy->command, strv_items(&job->command));
	copy->activity.asking = (struct strv){0};
	strv_extend(&copy->activity.asking, strv_items(&job->activity.asking));
	copy->record_error = xstrdup(job->record_error);
	copy->cwd = xstrdup(job->cwd);
	copy->directory = xstrdup(job->directory);
	copy->foreground = xstrdup(job->foreground);
}

const char *job_kind_name(enum job_kind kind)
{
	return kind == JOB_SESSION ? "session" : "process";
}

static const char *state_key(enum job_kind kind)
{
	return kind == JOB_SESSION ? "status" : "state";
}

struct exit_status exit_status_from_json(const json_t *object)
{
	return (struct exit_status){
		.code = (int)json_get_integer(object, "code", 0, 255, -1),
		.signal = (int)json_get_integer(object, "signal", 1, 127, 0),
		.timed_out = json_get_flag(object, "timedOut"),
	};
}

json_t *exit_status_to_json(struct exit_status status)
{
	json_t *object = json_pack("{si}", "code", status.code);
	if (status.signal)
		json_object_set_new(object, "signal", json_integer(status.signal));
	json_object_set_new(object, "timedOut", json_boolean(status.timed_out));
	return object;
}

/* An id becomes a segment of a URL, where ".." would lead to another route. */
static bool is_safe_id(const char *id)
{
	if (!id || id[0] == '\0' || id[0] == '.' || strlen(id) > JOB_ID_MAX_LENGTH)
		return false;
	struct buffer encoded = {0};
	percent_encode(&encoded, span_of(id), "");
	bool unchanged = encoded.length == strlen(id);
	buffer_finish(&encoded);
	return unchanged;
}

void job_alert_compose(char alert[JOB_ALERT_SIZE], const char *title, const char *body)
{
	char *text = xasprintf("%s%s%s", title, *title && *body ? ": " : "", body);
	text_copy_printable(alert, JOB_ALERT_SIZE, span_of(*text ? text : "rang the bell"));
	free(text);
}

static uint64_t get_count(const json_t *object, const char *key, uint64_t fallback)
{
	return (uint64_t)json_get_integer(object, key, 0, INT64_MAX, (int64_t)fallback);
}

static void activity_from_json(const json_t *object, struct job_activity *activity)
{
	uint64_t quiet_ms = get_count(object, "quietMs", 0);
	*activity = (struct job_activity){
		.known = json_is_object(object),
		.complete = json_object_get(object, "newsMs") != NULL,
		.moving = json_get_flag(object, "moving"),
		.at_prompt = json_get_flag(object, "atPrompt"),
		.quiet_ms = quiet_ms,
		.news_ms = get_count(object, "newsMs", 0),
		.alert_id = get_count(object, "alertId", 0),
		.alert_ms = get_count(object, "alertMs", quiet_ms),
		.notified_id = get_count(object, "notifiedId", 0),
		.unlikely = get_count(object, "unlikely", 0),
		.rest_id = get_count(object, "restId", 0),
		.rest_ms = get_count(object, "restMs", quiet_ms),
	};
	json_get_printable(object, "alert", activity->alert, JOB_ALERT_SIZE);
	json_get_printable(object, "question", activity->question, JOB_ALERT_SIZE);

	/* Patterns are matched against these, at a cost that grows faster than their length. */
	const json_t *asking = json_object_get(object, "asking");
	for (size_t i = 0; i < json_array_size(asking) && i < MOST_ASKING_LINES; i++) {
		const char *line = json_string_value(json_array_get(asking, i));
		if (line && strlen(line) <= ASKING_LINE_MAX_LENGTH)
			strv_push(&activity->asking, line);
	}
}

bool job_from_json(const json_t *snapshot, enum job_kind kind, struct job *job, struct error *error)
{
	*job = (struct job){.kind = kind};
	const char *id = json_get_string(snapshot, "id");
	const char *state = json_get_string(snapshot, state_key(kind));
	if (!is_safe_id(id) || !state) {
		error_set(error, ERROR_PROTOCOL, "the server described a %s without a usable %s",
		          job_kind_name(kind), state ? "id" : "state");
		return error_advise(error,
		                    "check that the endpoint's URL is that of a sandbox bridge");
	}
	snprintf(job->id, sizeof(job->id), "%s", id);

	const char *name = json_get_string(snapshot, "name");
	struct error ignored;
	if (name && job_name_check(name, &ignored))
		snprintf(job->name, sizeof(job->name), "%s", name);

	job->pid = (int)json_get_integer(snapshot, "pid", 1, INT_MAX, 0);
	json_get_strings(snapshot, "command", &job->command);
	job->cwd = xstrdup(json_get_string(snapshot, "cwd"));
	job->directory = xstrdup(json_get_string(snapshot, "directory"));
	job->foreground = xstrdup(json_get_string(snapshot, "foreground"));
	job->cols = (int)json_get_integer(snapshot, "cols", 1, JOB_MAX_SIZE, 0);
	job->rows = (int)json_get_integer(snapshot, "rows", 1, JOB_MAX_SIZE, 0);
	job->started_ms = timestamp_parse(json_get_string(snapshot, "startedAt"));
	job->ended_ms = timestamp_parse(json_get_string(snapshot, "endedAt"));
	activity_from_json(json_object_get(snapshot, "signs"), &job->activity);
	const char *record_error = json_get_string(snapshot, "recordError");
	job->record_error = record_error ? text_printable(record_error) : NULL;
	job->has_record = json_get_flag(snapshot, "hasRecord");
	job->from_record = json_get_flag(snapshot, "fromRecord");
	job->exited = text_equals(state, "exited") || text_equals(state, "error");
	job->exit = exit_status_from_json(json_object_get(snapshot, "exit"));
	return true;
}

static void set_text(json_t *object, const char *key, const char *text)
{
	if (text && text[0] != '\0')
		json_object_set_new(object, key, json_lossy_string(text));
}

static void set_count(json_t *object, const char *key, int count)
{
	if (count > 0)
		json_object_set_new(object, key, json_integer(count));
}

static void set_time(json_t *object, const char *key, uint64_t milliseconds)
{
	if (milliseconds > 0)
		set_text(object, key, timestamp_format(milliseconds).text);
}

static json_t *activity_to_json(const struct job_activity *activity)
{
	json_t *object = json_pack(
		"{sb sb sI sI sI sI sI so sI sI sI}", "moving", activity->moving, "atPrompt",
		activity->at_prompt, "quietMs", (json_int_t)activity->quiet_ms, "newsMs",
		(json_int_t)activity->news_ms, "alertId", (json_int_t)activity->alert_id, "alertMs",
		(json_int_t)activity->alert_ms, "notifiedId", (json_int_t)activity->notified_id,
		"asking", json_string_array(strv_items(&activity->asking)), "unlikely",
		(json_int_t)activity->unlikely, "restId", (json_int_t)activity->rest_id, "restMs",
		(json_int_t)activity->rest_ms);
	set_text(object, "alert", activity->alert);
	set_text(object, "question", activity->question);
	return object;
}

json_t *job_to_json(const struct job *job, bool extended)
{
	json_t *snapshot = json_object();
	set_text(snapshot, "id", job->id);
	set_count(snapshot, "pid", job->pid);
	json_object_set_new(snapshot, "command", json_string_array(strv_items(&job->command)));
	set_text(snapshot, "cwd", job->cwd);
	set_text(snapshot, state_key(job->kind), job->exited ? "exited" : "running");
	if (job->exited)
		json_object_set_new(snapshot, "exit", exit_status_to_json(job->exit));
	if (extended || job->kind == JOB_PROCESS) {
		set_time(snapshot, "startedAt", job->started_ms);
		set_time(snapshot, "endedAt", job->ended_ms);
	}
	if (extended) {
		set_text(snapshot, "name", job->name);
		set_text(snapshot, "directory", job->directory);
		set_text(snapshot, "foreground", job->foreground);
		set_text(snapshot, "recordError", job->record_error);
		if (job->has_record)
			json_object_set_new(snapshot, "hasRecord", json_true());
		if (job->from_record)
			json_object_set_new(snapshot, "fromRecord", json_true());
		set_count(snapshot, "cols", job->cols);
		set_count(snapshot, "rows", job->rows);
		if (job->activity.known)
			json_object_set_new(snapshot, "signs", activity_to_json(&job->activity));
	}
	return snapshot;
}

void job_list_finish(struct job_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		job_finish(&list->items[i]);
	free(list->items);
	*list = (struct job_list){0};
}

struct job *job_list_add(struct job_list *list, const struct job *job)
{
	struct job copy;
	job_copy(&copy, job);
	list->items = xgrow(list->items, &list->capacity, list->count + 1, sizeof(*list->items));
	list->items[list->count] = copy;
	return &list->items[list->count++];
}

bool job_list_from_json(const json_t *array, enum job_kind kind, struct job_list *list,
                        struct error *error)
{
	if (!json_is_array(array)) {
		error_set(error, ERROR_PROTOCOL, "the server's %s list is not a JSON array",
		          job_kind_name(kind));
		return error_advise(error,
		                    "check that the endpoint's URL is that of a sandbox bridge");
	}
	for (size_t i = 0; i < json_array_size(array); i++) {
		struct job job;
		if (!job_from_json(json_array_get(array, i), kind, &job, error))
			return false;
		job_list_add(list, &job);
		job_finish(&job);
	}
	return true;
}
