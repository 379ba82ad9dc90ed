/* The start of a copy: recording the user's folder, and sending it. For a job's thread. */
#pragma once

#include "client/changes/job.h"

/* ERROR_CONFLICT if the sandbox's workspace holds anything. */
bool upload_check_empty(struct copy_job *job, struct error *error);
/*
 * Copies the folder that the locked record names into the sandbox, which has been reached, and
 * makes that the base. Adds what the user should know to `notices`, which may be NULL.
 */
bool upload_project(struct copy_job *job, struct strv *notices, struct error *error);
/* For --dir: makes the folder's present state the base, and sends nothing. */
bool upload_record_shared(struct copy_job *job, bool writable_git, struct error *error);
