#include "client/transfer/copy.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/paths.h"
#include "base/text.h"

enum {
	OMISSIONS_KEPT = 100,
	NEW_FILE_MODE = 0644,
};

bool copy_has_rules(const struct copy *copy)
{
	return copy->options.gitignore || (copy->options.excludes && *copy->options.excludes);
}

void copy_omit(struct copy *copy, const char *name, const char *reason, bool fails)
{
	copy->failures += fails;
	if (copy->omissions.count == OMISSIONS_KEPT)
		return;
	char *line = xasprintf("%s: %s", name, reason), *printable = text_printable(line);
	strv_push(&copy->omissions, printable);
	free(printable);
	free(line);
}

/* Sets `error` to "SANDBOX:PATH" and the problem. */
static bool fail_on_path(const struct volume *volume, const char *path, enum error_kind kind,
                         const char *problem, struct error *error)
{
	return error_set(error, kind, "%s%s%s %s", volume->sandbox ? volume->sandbox : "",
	                 volume->sandbox ? ":" : "", path ? path : "-", problem);
}

static bool ends_in_slash(const char *path)
{
	return path && *path && path[strlen(path) - 1] == '/';
}

/* Its last part; or NULL for ".", ".." and "/", which stand for what the folder holds. */
static char *name_of(const char *path)
{
	char *name = path ? path_basename(path) : NULL;
	if (name && !name_is_contained(name))
		xstrset(&name, NULL);
	return name;
}

static bool look_at_source(struct copy *copy, const char *path, struct entry *source,
                           struct error *error)
{
	struct volume *from = copy->from;
	if (!from->operations->stat(from, path, source, error))
		return false;
	if (source->type == ENTRY_MISSING)
		return fail_on_path(from, path, ERROR_NOT_FOUND, "does not exist", error);
	if (source->type == ENTRY_DIRECTORY && !copy->options.recursive && !copy->options.archive) {
		fail_on_path(from, path, ERROR_CONFLICT, "is a directory", error);
		return error_advise(error, "copy it with all that it holds by adding -r");
	}
	if (source->type != ENTRY_OTHER)
		return true;
	if (from->sandbox) {
		fail_on_path(from, path, ERROR_UNSUPPORTED, "is not a regular file", error);
		return error_advise(error, "read it with: dunemux exec %s -- cat PATH",
		                    from->sandbox);
	}
	*source = (struct entry){.type = ENTRY_OTHER,
	                         .size = SIZE_UNKNOWN,
	                         .mode = NEW_FILE_MODE,
	                         .modified_ms = (int64_t)clock_wall_ms()};
	return true;
}

/* Where the source goes, and what is there now. */
struct copy_target {
	struct location location;
	char *name;
	char *path;
	struct entry existing;
};

static bool look_at_destination(struct copy *copy, const char *source_path,
                                const struct entry *source, struct copy_target *target,
                                struct error *error)
{
	struct volume *to = copy->to;
	const char *path = target->location.path;
	if (!to->operations->stat(to, path, &target->existing, error))
		return false;

	enum entry_type type = target->existing.type;
	bool must_be_directory =
		copy->options.into_directory ||
		(ends_in_slash(path) && (source->type != ENTRY_DIRECTORY || type != ENTRY_MISSING));
	if (type != ENTRY_DIRECTORY && must_be_directory && path)
		return fail_on_path(
			to, path, type == ENTRY_MISSING ? ERROR_NOT_FOUND : ERROR_CONFLICT,
			type == ENTRY_MISSING ? "does not exist, and must be a directory"
					      : "is not a directory",
			error);

	target->name = type == ENTRY_DIRECTORY ? name_of(source_path) : NULL;
	target->location = (struct location){path, target->name};
	target->path = location_join(target->location);
	return !target->name || to->operations->stat(to, target->path, &target->existing, error);
}

/* Through a link this can still happen, and is harmless: the source is listed before any write. */
static bool check_apart(const struct copy *copy, const char *path, const struct copy_target *target,
                        struct error *error)
{
	if (copy->source.backend != copy->destination.backend ||
	    !text_equals(copy->source.sandbox, copy->destination.sandbox))
		return true;
	char *from = copy->from->operations->resolve(path),
	     *to = copy->to->operations->resolve(target->path);
	bool same = strcmp(from, to) == 0, inside = name_is_below(to, from);
	free(from);
	free(to);
	return !(same || inside) ||
	       fail_on_path(copy->from, copy->source.path, ERROR_CONFLICT,
	                    same ? "cannot be copied onto itself" : "cannot be copied into itself",
	                    error);
}

/* No shell stands between the user and a sandbox's path, which surprises those who know scp. */
static void advise_on_expansion(const struct place *place, struct error *error)
{
	if (error->kind == ERROR_NOT_FOUND && place->backend && strpbrk(place->path, "*?"))
		error_advise(error, "patterns are not expanded in a sandbox: copy the directory "
		                    "with -r and --exclude");
}

static bool copy_single_file(struct copy *copy, const char *path, struct entry *source,
                             const struct copy_target *target, struct error *error)
{
	const struct entry *existing = &target->existing;
	if (existing->type == ENTRY_DIRECTORY) {
		fail_on_path(copy->to, target->path, ERROR_CONFLICT, "is a directory", error);
		return error_advise(error, "name the file that is to be written");
	}
	if (existing->type == ENTRY_OTHER && copy->to->sandbox)
		return fail_on_path(copy->to, target->path, ERROR_UNSUPPORTED,
		                    "is not a regular file", error);
	if (source->size == SIZE_UNKNOWN && existing->type == ENTRY_FILE)
		source->mode = existing->mode;

	copy->progress.total_files = 1;
	if (source->size != SIZE_UNKNOWN) {
		copy->progress.total_bytes = source->size;
		copy->progress.total_known = true;
	}
	return copy_file(copy, (struct location){path}, target->location, source, true, error);
}

/* An earlier copy from a sandbox may have left it there, pointing anywhere. */
static bool lands_on_local_link(const struct copy *copy, const struct copy_target *target)
{
	struct stat status;
	return !copy->to->sandbox && target->name && lstat(target->path, &status) == 0 &&
	       S_ISLNK(status.st_mode);
}

static bool copy_folder(struct copy *copy, const char *path, const struct entry *source,
                        const struct copy_target *target, struct error *error)
{
	bool exists = target->existing.type != ENTRY_MISSING;
	if ((exists && target->existing.type != ENTRY_DIRECTORY) ||
	    lands_on_local_link(copy, target))
		return fail_on_path(copy->to, target->path, ERROR_CONFLICT,
		                    "is not a directory, and a directory cannot replace it", error);
	/* A folder that only receives what another holds keeps its own mode. */
	struct tree_copy tree = {path, target->path, !exists || target->name ? source : NULL,
	                         exists};
	return copy_tree(copy, &tree, error);
}

static bool copy_into_tar(struct copy *copy, const char *path, const struct entry *source,
                          struct error *error)
{
	if (source->type != ENTRY_DIRECTORY)
		return fail_on_path(copy->from, path, ERROR_CONFLICT, "is not a directory", error);
	copy->to = tar_target_open(copy->thread, &copy->progress, copy->destination.path,
	                           copy->options.archive, error);
	if (!copy->to)
		return false;
	copy->progress.destination = location_join((struct location){copy->destination.path});
	char *name = copy->options.archive ? NULL : name_of(path);
	bool copied = copy_tree(copy, &(struct tree_copy){path, name ? name : ".", source}, error);
	free(name);
	return copied;
}

static struct volume *open_volume(struct copy *copy, const struct place *place,
                                  const char *endpoint)
{
	return place->backend ? remote_volume_create(copy->thread, &copy->progress, place->backend,
	                                             endpoint, place->sandbox)
	                      : local_volume_create(copy->thread, &copy->progress, copy->umask);
}

/* Replaces `*path`, a string to free, if it starts at the home folder of a sandbox. */
static bool expand_home(const struct copy *copy, struct volume *volume, char **path,
                        struct error *error)
{
	const char *rest =
		copy->options.expands_home && volume->sandbox ? path_within(*path, "~") : NULL;
	char *home = rest ? volume->operations->find_home(volume, error) : NULL;
	if (!home)
		return !rest;
	/* The slash at its end also keeps a file from taking the name of a home that is missing. */
	char *expanded = xasprintf("%s%s", home, *rest ? rest : "/");
	free(*path);
	free(home);
	*path = expanded;
	return true;
}

static bool is_tar(const struct copy *copy, const struct place *place)
{
	return !place->backend &&
	       (copy->options.archive || (copy->options.recursive && !place->path));
}

static bool copy_by_rules(struct copy *copy, char **from_path, char **to_path, struct error *error)
{
	bool from_tar = is_tar(copy, &copy->source);
	copy->from = from_tar ? tar_source_open(copy->thread, &copy->progress, *from_path, error)
	                      : open_volume(copy, &copy->source, copy->source_endpoint);
	if (!copy->from || !expand_home(copy, copy->from, from_path, error))
		return false;
	const char *path = from_tar ? "." : *from_path;
	struct entry source;
	if (!look_at_source(copy, path, &source, error))
		return false;
	if (is_tar(copy, &copy->destination) &&
	    (source.type == ENTRY_DIRECTORY || copy->options.archive))
		return copy_into_tar(copy, path, &source, error);

	copy->to = open_volume(copy, &copy->destination, copy->destination_endpoint);
	if (!expand_home(copy, copy->to, to_path, error))
		return false;
	struct copy_target target = {{*to_path}};
	bool copied = look_at_destination(copy, path, &source, &target, error) &&
	              check_apart(copy, path, &target, error);
	if (copied) {
		copy->progress.destination = xstrdup(target.path);
		copied = source.type == ENTRY_DIRECTORY
		                 ? copy_folder(copy, path, &source, &target, error)
		                 : copy_single_file(copy, path, &source, &target, error);
	}
	free(target.name);
	free(target.path);
	return copied;
}

void copy_run(struct copy *copy, struct copy_thread *thread)
{
	copy->thread = thread;
	struct error error = {0};
	char *from_path = xstrdup(copy->source.path), *to_path = xstrdup(copy->destination.path);
	if (!copy_by_rules(copy, &from_path, &to_path, &error)) {
		advise_on_expansion(copy->to ? &copy->destination : &copy->source, &error);
		copy->error = error;
	}
	free(from_path);
	free(to_path);
	if (copy->from)
		copy->from->operations->destroy(copy->from);
	if (copy->to)
		copy->to->operations->destroy(copy->to);
}
