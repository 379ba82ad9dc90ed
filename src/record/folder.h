/*
 * Reading a folder of records: `ID.json` describes a job, and each `ID.TIME.lz4` is one of its
 * segments. Whatever runs in a sandbox can write there, so no link is followed, only regular files
 * are read, and all is bounded. These calls block.
 */
#pragma once

#include "record/format.h"

enum {
	RECORD_MAX_JOBS = 1024,
	RECORD_MAX_FILES = 65536,
	/* What is read of a record where only its end is wanted. */
	RECORD_NEWEST_SEGMENTS = 2,
};

/* Returns a descriptor, or -1. */
int record_folder_open(const char *path);
/* Adds its files' names, sorted: by job, and a job's segments by time. */
void record_folder_list(int folder, struct strv *names);
/*
 * Adds the jobs that it describes: sessions and then processes, each oldest first. A damaged
 * description is passed over. So is one of a newer version, and then this fails.
 */
bool record_folder_jobs(int folder, struct job_list *jobs, struct error *error);

struct record_name {
	char text[JOB_ID_MAX_LENGTH + 32];
};

struct record_name record_description_name(const char *id);
struct record_name record_segment_name(const char *id, uint64_t start_ms);
/* Returns false if `name` is not a segment's. */
bool record_segment_parse_name(const char *name, char id[JOB_ID_MAX_LENGTH + 1],
                               uint64_t *start_ms);

/* One job's record, file by file. Zero-filled, it may be finished. */
struct record_files {
	int folder;
	struct strv segments;
	size_t next;
};

/* Adds the first part to `record`. ERROR_NOT_FOUND if there is no such record. */
bool record_files_open(struct record_files *files, const char *path, const char *id,
                       bool newest_only, struct buffer *record, struct error *error);
/* Adds the next part, or returns false. */
bool record_files_next(struct record_files *files, struct buffer *record);
void record_files_finish(struct record_files *files);

/* For a folder that no agent is writing. */
bool record_files_remove(const char *path, const char *id, struct error *error);
