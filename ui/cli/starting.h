/* What the commands that start a job share. */
#pragma once

#include "cli/lookup.h"
#include "client/start/start.h"

/*
 * Fills in the job's argv, --cwd and --env, and leaves the rest of `job` alone. What it points to
 * lasts as long as the invocation's scope.
 */
bool starting_read_flags(struct invocation *invocation, struct job_options *job,
                         struct error *error);

/* For a `struct flag` array: a row for each setting, and those that stand for settings. */
#define HELP_FOR_ALL ""
#define HELP_FOR_BOTH ""
#define HELP_FOR_LOCAL "local: "
#define HELP_FOR_WORKER "Worker: "
#define SETTING_FLAG(type, field, endpoints, name, value, help, ...) \
	{name, 0, value, HELP_FOR_##endpoints help},
/* clang-format off */
#define ENV_FILE_FLAG {"env-file", 0, "FILE", "set the variables of these NAME=VALUE lines"}
#define SETTING_FLAGS SANDBOX_SETTINGS(SETTING_FLAG) ENV_FILE_FLAG, \
	{"profile", 0, "NAME", "take the settings of the config's [profile.NAME]"}
/* clang-format on */

enum starting_flags {
	FLAGS_OF_JOBS = 1 << 0, /* --env and --env-file */
	FLAGS_OF_SANDBOX = 1 << 1,
};

/* The flags that are sandbox settings. Their strings last as long as the invocation's scope. */
bool starting_read_settings(struct invocation *invocation, enum starting_flags which,
                            struct sandbox_settings *settings, struct error *error);

/* Has the request's progress and warnings printed. */
void starting_report(struct start_request *request);

/* Starts the job, reporting as above, and waits until it runs. */
bool starting_await(struct invocation *invocation, struct start_request *request,
                    struct found_job *started, struct error *error);
/* For a job that no TUI will show: hands its sandbox to the monitor, or warns. */
void starting_hand_over(struct invocation *invocation, const struct found_job *started);
/* For a job that the command leaves running: hands it over, and prints its target. */
void starting_detach(struct invocation *invocation, const struct found_job *started);
