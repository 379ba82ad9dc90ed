/*
 * All that this machine keeps about one sandbox's copy, in a folder that no sandbox can reach:
 *
 *	record.json   the folder, its ignore rules, the base and the checkpoints (doc/changes.md)
 *	git/          a bare repository with every state that is kept, each as a tree
 *	SIDE-listing-1 what each side held when it was last looked at; see side/listing.h
 *
 * These calls block.
 */
#pragma once

#include "client/changes/store/file_change.h"
#include "client/changes/store/git.h"
#include "client/core/ref.h"
#include "proto/entry.h"

struct store {
	char *name; /* of the record, from the state folder */
	char *path;
	struct git git;
	int lock;       /* -1 unless it is held */
	json_t *record; /* empty if there is no store yet */
};

/* Touches nothing on disk. `thread` may be NULL for store_read and store_remove. */
void store_init(struct store *store, const struct sandbox_ref *sandbox, struct copy_thread *thread);
void store_finish(struct store *store);

bool store_read(struct store *store, struct error *error);
/* Makes its folder if need be, waits for the lock, and reads the record. */
bool store_lock(struct store *store, struct error *error);
/* Once this returns, the record is on disk. */
bool store_save(const struct store *store, struct error *error);
/* Waits for whoever holds the lock. */
bool store_remove(struct store *store, struct error *error);

/* Of the record, or of an object within it. What is absent is none, or NULL. */
struct object_id record_id(const json_t *object, const char *key);
void record_set_id(json_t *object, const char *key, const struct object_id *id);
char *record_path(const json_t *object, const char *key);
/* An object whose keys are paths, for use as a set. */
bool record_has_path(const json_t *object, const char *key, const char *path);
void record_add_path(json_t *object, const char *key, const char *path);

/* `format` is git's name for the hash, such as "sha1". Harmless if there is a repository. */
bool store_create_repository(const struct store *store, const char *format, struct error *error);
/*
 * Links the packs of another git folder into the store, where the file system allows, so that what
 * they hold is not stored again. Like the packs that it has so far, they count to no budget.
 */
void store_share_packs(const struct store *store, const char *git_folder);
void store_keep_packs(const struct store *store);

/* Of the packs that count. */
struct pack_usage {
	size_t count;
	uint64_t bytes;
};

struct pack_usage store_measure(const struct store *store);
/* Drops every object but those of the trees that the record names, and of `in_use`. */
bool store_compact(const struct store *store, const struct object_id *in_use, size_t count,
                   struct error *error);
