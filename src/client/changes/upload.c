#include "client/changes/upload.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/thread.h"
#include "client/changes/repository.h"
#include "client/changes/send.h"
#include "client/changes/side/names.h"
#include "tree/name.h"
#include "tree/walk.h"

enum {
	NAMES_SHOWN = 5,
	/* A large project is handled in parts, so that no second list of it is ever held. */
	PART_ENTRIES = 16 * 1024,
	/* Nobody asked to have a shared folder recorded, so a huge one must not delay a start. */
	SHARED_MOST_FILES = 200000,
	SHARED_MOST_BYTES = 512 * 1024 * 1024,
};

struct project {
	struct copy_job *job;
	struct repository repository;
	bool is_git_exposed; /* the sandbox can write its files, so the store must not link them */
	struct git_rules *rules;
	struct scan scan;
	struct entry_refs files;  /* to send: of the user's listing, and all of `included` */
	struct manifest included; /* what is sent although it is ignored */
	struct manifest ignored;  /* with their real types */
	struct strv git_names;    /* of each `.git` */
	struct strv unreadable;
	struct error import_error;

	/* For a clone: `files` in two, and the stamp of each regular file's copy. */
	struct manifest folders_and_links;
	struct entry_refs regular;
	uint64_t *stamps;
};

/* `path`'s name below the project, to free; NULL if it lies elsewhere. */
static char *name_in_project(const struct copy_job *job, const char *path)
{
	char *real = path ? realpath(path, NULL) : NULL;
	const char *rest = path ? path_within(real ? real : path, job->yours.path) : NULL;
	char *name = rest && *rest ? xstrdup(rest + 1) : NULL;
	free(real);
	return name;
}

static void bar(struct copy_job *job, const char *path)
{
	char *name = name_in_project(job, path);
	if (name)
		record_add_path(job->store.record, "barred", name);
	free(name);
}

/* Our own files hold keys, and a git folder of another name holds a config and hooks. */
static void note_special_folders(struct project *project)
{
	struct copy_job *job = project->job;
	for (enum user_directory which = USER_CONFIG; which <= USER_DATA; which++) {
		char *path = path_user_directory(which);
		bar(job, path);
		free(path);
	}
	bar(job, project->repository.git_folder);
	bar(job, project->repository.common_folder);
	const char *hooks = repository_setting(&project->repository, "core.hookspath");
	char *path = hooks ? path_normalize(job->yours.path, hooks) : NULL,
	     *name = name_in_project(job, path);
	if (name)
		json_object_set_new(job->store.record, "hooks", json_path(name));
	free(name);
	free(path);
}

/* Lists `side`, which is the user's folder, by the rules that it has now, and records those. */
static bool list_project(struct project *project, struct copy_side *side, struct error *error)
{
	struct copy_job *job = project->job;
	json_object_del(job->store.record, "base");
	json_object_del(job->store.record, "unfinishedMerge");
	json_object_del(job->store.record, "ignoredAtStart");
	if (!store_save(&job->store, error) ||
	    !repository_find(job->thread, side->path, &project->repository, error) ||
	    !store_create_repository(
		    &job->store, project->repository.format ? project->repository.format : "sha1",
		    error) ||
	    !(project->rules = git_rules_create(side->volume, side->path, error)))
		return false;
	if (project->repository.common_folder && !project->is_git_exposed)
		store_share_packs(&job->store, project->repository.common_folder);
	note_special_folders(project);
	side_forget_listing(side, true);
	project->scan.side = side;
	project->scan.rules = git_rules_found(project->rules);
	project->scan.learning = project->rules;
	if (!scan_list(&project->scan, error))
		return false;
	json_object_set_new(job->store.record, "rules", ignore_rules_to_json(project->scan.rules));
	return true;
}

static void sort_out(struct project *project)
{
	const struct side_listing *listing = &project->scan.side->listing;
	for (size_t i = 0; i < listing->count; i++) {
		const struct manifest *entries = &listing->folders[i]->entries;
		for (size_t j = 0; j < entries->count; j++) {
			struct entry *entry = &entries->items[j];
			if (text_equals(name_last_part(entry->name), ".git"))
				strv_push(&project->git_names, entry->name);
			else if (entry->type == ENTRY_OTHER && entry->target_type != ENTRY_OTHER &&
			         !name_is_plumbing(entry->name))
				manifest_add(&project->ignored, entry)->type = entry->target_type;
			else if (entry->type != ENTRY_OTHER && entry->type != ENTRY_MISSING)
				entry_refs_add(&project->files, entry);
		}
	}
}

static bool is_barred(const struct copy_job *job, const char *name)
{
	char *path = xstrdup(name);
	bool barred;
	while (!(barred = record_has_path(job->store.record, "barred", path)) && name_go_up(path))
		continue;
	free(path);
	return barred;
}

static bool add_included(struct project *project, struct error *error)
{
	struct copy_job *job = project->job;
	struct strv patterns = {0};
	struct manifest included = {0};
	json_get_strings(job->store.record, "include", &patterns);
	bool listed = send_choose(job->yours.volume, job->yours.path, &project->ignored, &patterns,
	                          &included, error);
	for (size_t i = 0; i < included.count; i++) {
		if (!is_barred(job, included.items[i].name))
			manifest_add(&project->included, &included.items[i]);
	}
	manifest_sort(&project->included);
	entry_refs_add_all(&project->files, &project->included);
	entry_refs_sort(&project->files);
	manifest_finish(&included);
	strv_finish(&patterns);
	return listed;
}

static void *import_project(void *context)
{
	struct project *project = context;
	struct error error;
	if (!scan_import(&project->scan, &error))
		project->import_error = error;
	return NULL;
}

/* Before the import starts, which changes the type of a file that it cannot read. */
static void prepare_clone(struct project *project)
{
	for (size_t i = 0; i < project->files.count; i++) {
		struct entry *entry = project->files.items[i];
		if (entry->type == ENTRY_FILE)
			entry_refs_add(&project->regular, entry);
		else
			manifest_add(&project->folders_and_links, entry);
	}
	project->stamps = xcalloc(project->regular.count, sizeof(*project->stamps));
}

static bool clone_project(struct project *project, struct error *error)
{
	struct copy_job *job = project->job;
	const struct entry_refs *regular = &project->regular;
	bool sent = send_files(job, job->yours.path, &project->folders_and_links, NULL,
	                       &project->unreadable, error);
	for (size_t first = 0; sent && first < regular->count; first += PART_ENTRIES) {
		struct manifest part = {0};
		for (size_t i = first; i < regular->count && part.count < PART_ENTRIES; i++) {
			const struct entry *file = regular->items[i];
			manifest_add(&part, &(struct entry){file->name, ENTRY_FILE, file->size,
			                                    .modified_ms = file->modified_ms});
		}
		sent = send_files(job, job->yours.path, &part, NULL, &project->unreadable, error);
		for (size_t i = 0; i < part.count; i++)
			project->stamps[first + i] = part.items[i].stamp;
		manifest_finish(&part);
	}
	return sent;
}

/*
 * A clone passes over what it cannot read, and so can run beside the import. An upload cannot, and
 * leaves out what the import could not read.
 */
static bool import_and_send(struct project *project, struct error *error)
{
	struct copy_job *job = project->job;
	pthread_t importer;
	bool is_local = job->sandbox.volume->is_local;
	if (!is_local && !scan_import(&project->scan, error))
		return false;
	sort_out(project);
	if (!add_included(project, error))
		return false;
	if (is_local)
		prepare_clone(project);
	int failure = is_local ? thread_start(&importer, import_project, project) : 0;
	if (failure)
		return error_set_errno(error, failure, "cannot start the copy");
	bool sent = is_local ? clone_project(project, error)
	                     : send_between(job->yours.volume, job->yours.path, &project->files,
	                                    job->sandbox.volume, job->sandbox.path, error);

	for (size_t i = 0; sent && i < project->git_names.count; i++) {
		char *path = path_join(job->yours.path, project->git_names.items[i]),
		     *top = path_dirname(path);
		const char *outer = project->repository.common_folder;
		struct repository inner;
		sent = repository_find(job->thread, top, &inner, error);
		/* Whoever could write an inner `.git` file must not get to name any repository
		 * here. */
		const char *common = inner.common_folder;
		if (sent && common &&
		    (path_within(common, job->yours.path) || (outer && path_within(common, outer))))
			sent = repository_send(job, &inner, project->git_names.items[i], error);
		repository_finish(&inner);
		free(top);
		free(path);
	}
	if (is_local)
		pthread_join(importer, NULL);
	if (sent && project->import_error.kind != ERROR_NONE)
		*error = project->import_error;
	return sent && project->import_error.kind == ERROR_NONE;
}

/* Gives `files`, which were sent to `folders`, their checksums and the stamps of their copies. */
static bool look_at_arrived(struct copy_job *job, struct manifest *folders,
                            struct entry_refs *files, struct error *error)
{
	struct manifest arrived = {0};
	manifest_sort(folders);
	entry_refs_sort(files);
	bool looked = volume_checksum(job->yours.volume, job->yours.path, files->items,
	                              files->count, error) &&
	              volume_list(job->sandbox.volume, job->sandbox.path, folders, &arrived, error);
	for (size_t i = 0; i < files->count; i++) {
		struct entry *file = files->items[i];
		const struct entry *copy = manifest_find(&arrived, file->name);
		bool is_as_listed = copy && copy->size == file->size &&
		                    copy->modified_ms / 1000 == file->modified_ms / 1000;
		file->stamp = is_as_listed ? copy->stamp : 0;
		if (!is_as_listed)
			file->checksum[0] = '\0';
	}
	manifest_finish(&arrived);
	return looked;
}

/* Makes the user's listing, once that is saved, describe the copies of its files. */
static bool stamp_copies(struct project *project, struct error *error)
{
	struct copy_job *job = project->job;
	if (job->sandbox.volume->is_local) {
		for (size_t i = 0; i < project->regular.count; i++)
			project->regular.items[i]->stamp = project->stamps[i];
		return true;
	}
	const struct side_listing *listing = &job->yours.listing;
	bool looked = true;
	for (size_t next = 0; looked && next < listing->count;) {
		struct manifest folders = {0};
		struct entry_refs files = {0};
		while (next < listing->count && files.count < PART_ENTRIES) {
			const struct listed_folder *folder = listing->folders[next++];
			manifest_add(&folders, &(struct entry){folder->name});
			for (size_t i = 0; i < folder->entries.count; i++) {
				if (folder->entries.items[i].type == ENTRY_FILE)
					entry_refs_add(&files, &folder->entries.items[i]);
			}
		}
		looked = look_at_arrived(job, &folders, &files, error);
		manifest_finish(&folders);
		entry_refs_finish(&files);
	}
	return looked;
}

/* The user's listing becomes the sandbox's, so that the first look there need not read a file. */
static bool hand_listing_over(struct copy_job *job, struct error *error)
{
	side_forget_listing(&job->sandbox, true);
	struct side_listing *listing = &job->sandbox.listing;
	*listing = job->yours.listing;
	job->yours.listing = (struct side_listing){0};
	for (size_t i = 0; i < listing->count; i++) {
		struct listed_folder *folder = listing->folders[i];
		size_t kept = 0;
		folder->digest = EMPTY_FOLDER_DIGEST;
		for (size_t j = 0; j < folder->entries.count; j++) {
			struct entry *entry = &folder->entries.items[j];
			if (entry->type == ENTRY_OTHER || entry->type == ENTRY_MISSING) {
				entry_finish(entry);
				continue;
			}
			folder->digest = folder_digest_add(folder->digest, entry);
			folder->entries.items[kept++] = *entry;
		}
		folder->entries.count = kept;
	}
	return side_save_listing(&job->sandbox, error);
}

/* Outside the workspace, which is the sandbox's to empty. With no place for it there is none. */
static void leave_mark(struct copy_job *job)
{
	struct volume *volume = job->sandbox.volume;
	struct error ignored;
	char id[17], *home = volume->operations->find_home(volume, &ignored);
	random_hex(id, sizeof(id));
	struct entry mark = {xasprintf(".dunemux-copy-%s", id), ENTRY_FILE, .mode = 0644,
	                     .modified_ms = (int64_t)clock_wall_ms()};
	struct buffer bundle = {0};
	bundle_add(
		&bundle, &mark,
		span_of("While this file is here, dunemux knows that the sandbox has kept its files.\n"));
	const char *const places[] = {home && !path_within(home, job->sandbox.path) ? home : NULL,
	                              "/var/tmp", "/tmp"};
	json_object_del(job->store.record, "mark");
	for (size_t i = 0; i < COUNT_OF(places) && !json_object_get(job->store.record, "mark");
	     i++) {
		char *path = places[i] ? path_join(places[i], mark.name) : NULL;
		if (path &&
		    volume->operations->unpack(volume, places[i], buffer_span(&bundle), &ignored))
			json_object_set_new(job->store.record, "mark", json_path(path));
		free(path);
	}
	buffer_finish(&bundle);
	entry_finish(&mark);
	free(home);
}

static void add_notice(struct strv *notices, const char *before, const struct strv *names,
                       const char *after)
{
	if (!notices || names->count == 0)
		return;
	struct buffer text = {0};
	for (size_t i = 0; i < names->count && i < NAMES_SHOWN; i++) {
		buffer_append_text(&text, i > 0 ? ", " : "");
		text_append_printable(&text, span_of(names->items[i]));
	}
	if (names->count > NAMES_SHOWN)
		buffer_printf(&text, " and %zu more", names->count - NAMES_SHOWN);
	strv_pushf(notices, "%s%s%s", before, buffer_text(&text), after);
	buffer_finish(&text);
}

static void account_for_ignored(struct project *project, struct strv *notices)
{
	struct copy_job *job = project->job;
	struct strv behind = {0};
	for (size_t i = 0; i < project->ignored.count; i++) {
		const struct entry *entry = &project->ignored.items[i];
		if (job->is_shared || manifest_find(&project->included, entry->name))
			record_add_path(job->store.record, "ignoredAtStart", entry->name);
		else
			strv_pushf(&behind, "%s%s", entry->name,
			           entry->type == ENTRY_DIRECTORY ? "/" : "");
	}
	add_notice(notices, "left behind, as git ignores them: ", &behind,
	           " (--include brings them)");
	add_notice(notices, "left behind, as they cannot be read: ", &job->yours.unreadable, "");
	strv_finish(&behind);
}

/* Whether a folder above the project has a `.git`. */
static bool lies_in_repository(const char *folder)
{
	char *path = xstrdup(folder);
	bool found = false;
	while (!found && name_go_up(path)) {
		char *git = xasprintf("%s/.git", path);
		found = access(git, F_OK) == 0;
		free(git);
	}
	free(path);
	return found;
}

static bool set_base(struct copy_job *job, struct error *error)
{
	json_t *record = job->store.record;
	record_set_id(record, "base", &job->sandbox.listing.tree);
	record_set_id(record, "copied", &job->sandbox.listing.tree);
	copy_job_adopt_record(job);
	job->is_lost = false;
	return store_save(&job->store, error);
}

static void project_finish(struct project *project)
{
	repository_finish(&project->repository);
	git_rules_destroy(project->rules);
	scan_finish(&project->scan);
	entry_refs_finish(&project->files);
	manifest_finish(&project->folders_and_links);
	entry_refs_finish(&project->regular);
	free(project->stamps);
	manifest_finish(&project->included);
	manifest_finish(&project->ignored);
	strv_finish(&project->git_names);
	strv_finish(&project->unreadable);
}

bool upload_check_empty(struct copy_job *job, struct error *error)
{
	struct manifest top = {0}, entries = {0};
	manifest_add(&top, &(struct entry){"."});
	bool is_empty = volume_list(job->sandbox.volume, job->sandbox.path, &top, &entries, error);
	for (size_t i = 0; is_empty && i < entries.count; i++) {
		const char *name = entries.items[i].name;
		if (span_starts_with(span_of(name), TEMPORARY_PREFIX) ||
		    strcmp(name, "lost+found") == 0)
			continue;
		is_empty = error_set(error, ERROR_CONFLICT,
		                     "sandbox \"%s\" has files already, such as %s", job->ref.name,
		                     name);
		error_advise(error, "a copy needs an empty workspace: use a new sandbox");
	}
	manifest_finish(&top);
	manifest_finish(&entries);
	return is_empty;
}

bool upload_project(struct copy_job *job, struct strv *notices, struct error *error)
{
	struct project project = {
		job, .scan = {.most_files = MANIFEST_MAX_COUNT, .most_bytes = UINT64_MAX}};
	bool is_local = job->sandbox.volume->is_local,
	     is_first = !record_id(job->store.record, "copied").hex[0];
	bool sent = list_project(&project, &job->yours, error) &&
	            import_and_send(&project, error) && side_save_listing(&job->yours, error) &&
	            stamp_copies(&project, error);
	if (sent) {
		account_for_ignored(&project, notices);
		if (notices && !project.repository.git_folder &&
		    lies_in_repository(job->yours.path))
			strv_push(
				notices,
				"it has no git history: for that, copy the top of the repository");
		if (is_first)
			store_keep_packs(&job->store);
		if (!is_local)
			leave_mark(job);
	}
	sent = sent && hand_listing_over(job, error) && copy_job_settle(&job->sandbox, error) &&
	       set_base(job, error);
	project_finish(&project);
	return sent;
}

bool upload_record_shared(struct copy_job *job, bool writable_git, struct error *error)
{
	struct project project = {
		job, .is_git_exposed = writable_git,
		.scan = {.most_files = SHARED_MOST_FILES, .most_bytes = SHARED_MOST_BYTES}};
	bool recorded = list_project(&project, &job->sandbox, error) &&
	                scan_import(&project.scan, error) &&
	                side_save_listing(&job->sandbox, error);
	if (recorded) {
		sort_out(&project);
		account_for_ignored(&project, NULL);
	}
	recorded = recorded && set_base(job, error);
	project_finish(&project);
	return recorded;
}
