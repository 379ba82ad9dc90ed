#include "client/changes/incoming.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "client/changes/send.h"

/* Leaves `text` empty if the sandbox's git folder has no such file. */
static bool read_git_file(const struct incoming *self, struct span name, struct buffer *text,
                          struct error *error)
{
	struct copy_side *sandbox = &self->job->sandbox;
	struct manifest wanted = {0};
	struct buffer bundle = {0};
	struct entry file = {xasprintf("%s.git/%.*s", self->prefix, (int)name.length, name.data)};
	manifest_add(&wanted, &file);
	entry_finish(&file);
	bool read = !name_is_contained(wanted.items->name) ||
	            sandbox->volume->operations->pack(sandbox->volume, sandbox->path, &wanted,
	                                              &bundle, error);
	struct span rest = buffer_span(&bundle), contents;
	buffer_truncate(text, 0);
	if (read && rest.length > 0 && (read = bundle_next(&rest, &file, &contents, error))) {
		buffer_append_span(text, contents);
		entry_finish(&file);
	}
	buffer_finish(&bundle);
	manifest_finish(&wanted);
	return read;
}

static struct object_id find_packed_ref(const struct buffer *packed, struct span ref)
{
	char *wanted = xasprintf(" %.*s\n", (int)ref.length, ref.data);
	const char *start = buffer_text(packed), *line = strstr(start, wanted);
	while (line && line > start && line[-1] != '\n')
		line--;
	free(wanted);
	return object_id_at(line);
}

static bool read_head(struct incoming *self, struct error *error)
{
	struct buffer head = {0}, text = {0};
	bool read = read_git_file(self, span_of("HEAD"), &head, error);
	struct span ref = span_trim(span_after(buffer_span(&head), strlen("ref:")));
	self->head = object_id_at(buffer_text(&head));
	if (read && !self->head.hex[0]) {
		/* With reftable, HEAD names ".invalid". */
		read = ((span_starts_with(ref, "refs/") &&
		         !span_equals(ref, "refs/heads/.invalid")) ||
		        error_set(error, ERROR_UNSUPPORTED,
		                  "the sandbox's %s.git is gone, or keeps no HEAD as a file",
		                  self->prefix)) &&
		       read_git_file(self, ref, &text, error);
		self->head = object_id_at(buffer_text(&text));
	}
	if (read && !self->head.hex[0]) {
		read = read_git_file(self, span_of("packed-refs"), &text, error);
		self->head = find_packed_ref(&text, ref);
	}
	buffer_finish(&head);
	buffer_finish(&text);
	return read;
}

/* Loose objects and packs that the user does not have. An index is made here, never trusted. */
static bool is_new_object_file(const struct incoming *self, const struct entry *entry)
{
	const char *name = span_after(span_of(entry->name), strlen(self->prefix)).data;
	if (entry->type != ENTRY_FILE ||
	    (fnmatch(".git/objects/[0-9a-f][0-9a-f]/[0-9a-f]*", name, FNM_PATHNAME) != 0 &&
	     fnmatch(".git/objects/pack/*.pack", name, FNM_PATHNAME) != 0))
		return false;
	char *path = path_join(self->repository.common_folder, name + strlen(".git/"));
	bool is_new = access(path, F_OK) != 0;
	free(path);
	return is_new;
}

static bool fetch_objects(struct incoming *self, const char *top, struct error *error)
{
	struct copy_job *job = self->job;
	struct strv patterns = {0};
	struct manifest found = {0}, files = {0};
	struct buffer folder = {0};
	for (const char *at = self->prefix; *at; at++)
		buffer_printf(&folder, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
	strv_pushf(&patterns, "/%s.git/objects/[0-9a-f][0-9a-f]", buffer_text(&folder));
	strv_pushf(&patterns, "/%s.git/objects/pack/*.pack", buffer_text(&folder));
	buffer_finish(&folder);
	bool fetched =
		send_choose(job->sandbox.volume, job->sandbox.path, NULL, &patterns, &found, error);
	uint64_t room = SANDBOX_READ_MAX_BYTES;
	for (size_t i = 0; fetched && i < found.count; i++) {
		const struct entry *entry = &found.items[i];
		if (entry->type != ENTRY_DIRECTORY && !is_new_object_file(self, entry))
			continue;
		fetched = entry->size <= room ||
		          error_set(error, ERROR_LIMIT, "the sandbox's commits are too large");
		room -= manifest_add(&files, entry)->size;
	}
	manifest_sort(&files);
	struct entry_refs refs = {0};
	entry_refs_add_all(&refs, &files);
	fetched = fetched && send_between(job->sandbox.volume, job->sandbox.path, &refs,
	                                  job->yours.volume, top, error);
	entry_refs_finish(&refs);
	for (size_t i = 0; fetched && i < files.count; i++) {
		char *path = path_join(top, files.items[i].name);
		if (files.items[i].type == ENTRY_FILE &&
		    name_is_below(files.items[i].name + strlen(self->prefix), ".git/objects/pack"))
			fetched = git_run(&self->git, GIT_ARGUMENTS("index-pack", path),
			                  span_of(""), NULL, error);
		free(path);
	}
	manifest_finish(&found);
	manifest_finish(&files);
	strv_finish(&patterns);
	return fetched;
}

/* It reads objects from the store and from the user's repository, and is as shallow as that. */
static bool create_git_folder(struct incoming *self, struct error *error)
{
	const char *directory = self->git.directory, *common = self->repository.common_folder;
	char *alternates = path_join(directory, "objects/info/alternates"),
	     *their_shallow = path_join(common, "shallow"),
	     *shallow = path_join(directory, "shallow");
	struct buffer folders = {0}, boundary = {0};
	buffer_printf(&folders, "%s/objects\n%s/objects\n", self->job->store.git.directory, common);
	bool created =
		directory_create(directory, S_IRWXU, error) &&
		git_run(&self->git,
	                GIT_ARGUMENTS("init", "--quiet", "--bare", "--template=", "--object-format",
	                              self->repository.format),
	                span_of(""), NULL, error) &&
		file_replace_unsynced(alternates, buffer_span(&folders), S_IRUSR, error) &&
		(!file_read(their_shallow, BUNDLE_MAX_LENGTH, &boundary, error) ||
	         file_replace_unsynced(shallow, buffer_span(&boundary), S_IRUSR, error));
	buffer_finish(&folders);
	buffer_finish(&boundary);
	free(alternates);
	free(their_shallow);
	free(shallow);
	return created;
}

bool incoming_fetch(struct incoming *self, const char *top, struct error *error)
{
	self->git = (struct git){self->job->thread, xasprintf("%s/%s.git", top, self->prefix)};
	return read_head(self, error) && create_git_folder(self, error) &&
	       fetch_objects(self, top, error);
}

void incoming_finish(struct incoming *self)
{
	free((char *)self->git.directory);
	free(self->prefix);
	repository_finish(&self->repository);
}
