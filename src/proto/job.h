/* A job is a session or a process: what both have in common, and their snapshots on the wire. */
#pragma once

#include "base/error.h"
#include "base/strv.h"
#include "proto/json.h"
#include "proto/target.h"

enum {
	JOB_ID_MAX_LENGTH = 128,
	JOB_ID_MIN_PREFIX = 8,
	JOB_ALERT_SIZE = 128,
	MOST_ASKING_LINES = 16,
	ASKING_LINE_MAX_LENGTH = 400,
	WRITER_TEXT_SIZE = 64, /* names a process that keeps a job's output open */
	JOB_MAX_SIZE = 1000,   /* columns, and rows */
};

enum job_kind {
	JOB_SESSION,
	JOB_PROCESS,
};

struct exit_status {
	int code;   /* 128 + signal after a signal; -1 if unknown */
	int signal; /* 0 if none */
	bool timed_out;
};

/*
 * What term/activity.h has seen of a job, from which a client tells if it needs attention. Ids grow
 * with each new event of the job, so that one event is announced once. Texts are safe to print.
 */
struct job_activity {
	bool known;
	bool complete;     /* an older agent gives only `quiet_ms`, `alert` and `asking` */
	bool moving;       /* its screen has only just changed */
	bool at_prompt;    /* of a shell that marks it */
	uint64_t quiet_ms; /* since its screen last changed */
	uint64_t news_ms;  /* since it last showed more than a spinner or a counter */

	/* A bell, a notification, or the end of a turn, of a long command or of a failed job. */
	char alert[JOB_ALERT_SIZE];
	uint64_t alert_id;
	uint64_t alert_ms;    /* its age */
	uint64_t notified_id; /* the latest id when the program last sent a notification */

	/* These are set while the screen is at rest. */
	char question[JOB_ALERT_SIZE]; /* see term/dialog.h */
	struct strv asking;            /* see prompt_question_lines; not printable */
	size_t unlikely;               /* how many of the last of those are probably no question */
	uint64_t rest_id;
	uint64_t rest_ms; /* its age */
};

/* The alert for a notification or, if both texts are empty, for a bell. */
void job_alert_compose(char alert[JOB_ALERT_SIZE], const char *title, const char *body);

/* `id` is safe in a URL and `name` on a screen. The other strings are as the sandbox sent them. */
struct job {
	enum job_kind kind;
	char id[JOB_ID_MAX_LENGTH + 1];
	char name[NAME_MAX_LENGTH + 1]; /* empty if it has none */
	int pid;                        /* 0 if unknown */
	struct strv command;
	char *cwd;                     /* where it started; this and the next two may be NULL */
	char *directory;               /* where its foreground program is now */
	char *foreground;              /* that program's name */
	int cols, rows;                /* 0 if unknown */
	uint64_t started_ms, ended_ms; /* since 1970; 0 if unknown */
	struct job_activity activity;
	bool exited;
	struct exit_status exit;
	bool has_record;  /* its agent keeps its output on disk */
	bool from_record; /* it ran before its sandbox last stopped, and only that is left of it */
	char *record_error; /* why its output is not being kept, safe to print; or NULL */
};

void job_finish(struct job *job);
/* `copy` is overwritten, not freed. */
void job_copy(struct job *copy, const struct job *job);
/* "session" or "process". */
const char *job_kind_name(enum job_kind kind);

/* Fails with ERROR_PROTOCOL, and then leaves nothing to finish. */
bool job_from_json(const json_t *snapshot, enum job_kind kind, struct job *job,
                   struct error *error);
/* With `extended`, also the fields that the stock protocol lacks. */
json_t *job_to_json(const struct job *job, bool extended);

/* Anything that is not a proper status reads as unknown. */
struct exit_status exit_status_from_json(const json_t *object);
json_t *exit_status_to_json(struct exit_status status);

/* Zero-filled is empty. */
struct job_list {
	struct job *items;
	size_t count;
	size_t capacity;
};

void job_list_finish(struct job_list *list);
/* Adds a copy, and returns it. The pointer holds until the list changes. */
struct job *job_list_add(struct job_list *list, const struct job *job);
/* Adds the jobs of an array of snapshots. After a failure, the list still needs finishing. */
bool job_list_from_json(const json_t *array, enum job_kind kind, struct job_list *list,
                        struct error *error);
