#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/contents.h"
#include "client/transfer/copy.h"

enum {
	/*
	 * One may resume from another version's start, one find the file changing, and one have its
	 * temporary file taken over by the same copy running twice.
	 */
	ATTEMPTS = 3
};

static void describe_side(struct buffer *out, const struct place *place, struct location location)
{
	char *path = location_join(location);
	char *real = place->backend ? NULL : realpath(".", NULL);
	buffer_printf(out, "%s\n%s\n%s\n", place->backend ? place->sandbox : "",
	              real && path[0] != '/' ? real : "", path);
	free(real);
	free(path);
}

/* The same copy from the same machine gets the same token, and so finds what it left. */
static void make_token(const struct copy *copy, struct location from, struct location to,
                       char token[UPLOAD_TOKEN_SIZE])
{
	char host[_POSIX_HOST_NAME_MAX + 1] = "", checksum[CHECKSUM_SIZE];
	gethostname(host, sizeof(host) - 1);
	struct buffer identity = {0};
	buffer_printf(&identity, "%s\n", host);
	describe_side(&identity, &copy->source, from);
	describe_side(&identity, &copy->destination, to);
	digest_of(buffer_span(&identity), checksum);
	snprintf(token, UPLOAD_TOKEN_SIZE, "%s", checksum);
	buffer_finish(&identity);
}

static bool copy_bytes(struct copy *copy, struct volume_reader *reader,
                       struct volume_writer *writer, struct entry *whole, struct error *error)
{
	struct transfer_progress *progress = &copy->progress;
	progress->resumed_bytes += writer->held;
	progress->partial_bytes = whole->size = writer->held;
	for (;;) {
		struct span bytes;
		if (!reader->read(reader, &bytes, error))
			return false;
		if (bytes.length == 0)
			return reader->checksum(reader, whole->checksum, error) &&
			       writer->commit(writer, whole, error);
		if (!writer->write(writer, bytes, error))
			return false;
		whole->size += bytes.length;
		if (!writer->counts_progress)
			progress->partial_bytes = whole->size;
	}
}

/* Sets `*repeatable` unless bytes have been taken from a pipe or given to one. */
static bool attempt(struct copy *copy, struct location from, const struct write_options *options,
                    const struct entry *file, bool *repeatable, struct error *error)
{
	struct volume_writer *writer = copy->to->operations->open_writer(copy->to, options, error);
	*repeatable = file->size != SIZE_UNKNOWN && !(writer && writer->irrevocable);
	if (!writer)
		return false;

	struct entry whole = *file;
	whole.mode &= copy->to->mode_bits;
	struct volume_reader *reader = copy->from->operations->open_reader(
		copy->from, from, writer->held, file->size, error);
	bool copied = reader && copy_bytes(copy, reader, writer, &whole, error);
	if (reader)
		reader->close(reader);
	bool resumable = !copied && *repeatable &&
	                 (error_is_transient(error) || error->kind == ERROR_STOPPED);
	writer->close(writer, resumable);

	copy->progress.partial_bytes = 0;
	if (copied) {
		copy->progress.done_bytes += whole.size;
		copy->progress.done_files++;
	}
	return copied;
}

/* Returns false, leaving `error` as it was, if it is no longer a file. */
static bool look_again(struct copy *copy, struct location from, struct entry *file)
{
	char *path = location_join(from);
	struct entry now;
	struct error ignored;
	bool is_file = copy->from->operations->stat(copy->from, path, &now, &ignored) &&
	               now.type == ENTRY_FILE;
	free(path);
	if (is_file) {
		copy->progress.total_bytes += now.size - file->size;
		*file = now;
	}
	return is_file;
}

bool copy_file(struct copy *copy, struct location from, struct location to,
               const struct entry *file, bool durable, struct error *error)
{
	char token[UPLOAD_TOKEN_SIZE];
	make_token(copy, from, to, token);
	struct entry current = *file;
	for (int number = 1;; number++) {
		/* No other copy can find, and so take over, what has a random token. */
		if (file->size == SIZE_UNKNOWN || number == ATTEMPTS)
			random_hex(token, sizeof(token));
		bool resume =
			number == 1 && file->size != SIZE_UNKNOWN && file->size > UNSURE_SIZE_MAX;
		const char *replaces = copy->options.replaces.text;
		struct write_options options = {to,     token,   current.size,
		                                resume, durable, replaces[0] ? replaces : NULL};
		bool repeatable;
		if (attempt(copy, from, &options, &current, &repeatable, error))
			return true;
		if (error->kind != ERROR_CORRUPT || !repeatable || number == ATTEMPTS ||
		    !look_again(copy, from, &current))
			break;
	}
	if (error->kind == ERROR_CORRUPT)
		error_advise(error, "if something is writing the file, copy it when that is over");
	char *path = location_join(from);
	error_wrap(error, "%s was not copied", path);
	free(path);
	return false;
}
