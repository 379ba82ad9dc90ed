/*
 * Keeps the records of an agent's jobs: gathers each one's output, and hands it to the disk every
 * second. A job never waits for the disk. Where the disk cannot keep up, or a flood has used up its
 * share, output is skipped, and only its newest part is written.
 */
#pragma once

#include "agent/records/disk_queue.h"
#include "term/terminal.h"

struct record_keeper;
struct kept_record;

/*
 * Blocks. Adds the jobs of earlier runs to `earlier`. If the folder cannot be used, each job says
 * so in its `record_error`.
 */
NEVER_NULL struct record_keeper *record_keeper_create(struct server *server, const char *folder,
                                                      uint64_t budget, struct job_list *earlier);
/* After its records have been closed. It waits for the disk. */
void record_keeper_destroy(struct record_keeper *keeper);
const char *record_keeper_folder(const struct record_keeper *keeper);
/* Hands all that is gathered to the disk. Returns false, and never calls back, if there is none. */
bool record_keeper_flush(struct record_keeper *keeper, struct disk_waiter *waiter);

/*
 * `job`, whose `record_error` it sets, and `terminal`, which is NULL for a process, are borrowed
 * until it is closed. Returns NULL, which the functions below accept, if nothing can be kept.
 */
struct kept_record *kept_record_open(struct record_keeper *keeper, struct job *job,
                                     const struct terminal *terminal);
/* Before the terminal sees these bytes, or this size. */
void kept_record_output(struct kept_record *record, struct span bytes, bool is_stderr);
void kept_record_resize(struct kept_record *record, int cols, int rows);
/* The job has a new name, or has ended. */
void kept_record_update(struct kept_record *record);
/* Writes the rest, and frees it. */
void kept_record_close(struct kept_record *record);
/* Deletes it from the disk, and frees it. */
void kept_record_delete(struct kept_record *record);
