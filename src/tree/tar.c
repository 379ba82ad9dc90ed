#include "tree/tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/library.h"
#include "base/text.h"
#include "tree/part.h"

enum {
	READ_BLOCK_SIZE = 16 * 1024,
	RECORD_SIZE = 512,
	/* Not every tar program reads sparse members, so a few blocks of zeros do not make one. */
	SPARSE_FROM = 256 * 1024,
	RUNS_OF_FILE_MAX = 1000000, /* the last takes in all that follows */
};

/* clang-format off */
#define LIBARCHIVE_FUNCTIONS(X) \
	X(archive_, entry_copy_pathname) X(archive_, entry_copy_symlink) X(archive_, entry_free) \
	X(archive_, entry_hardlink) X(archive_, entry_new) X(archive_, entry_pathname) \
	X(archive_, entry_set_filetype) X(archive_, entry_set_mtime) X(archive_, entry_set_perm) \
	X(archive_, entry_set_size) X(archive_, entry_size) X(archive_, entry_sparse_add_entry) \
	X(archive_, entry_sparse_next) X(archive_, entry_sparse_reset) X(archive_, entry_stat) \
	X(archive_, entry_symlink) X(archive_, entry_xattr_add_entry) \
	X(archive_, entry_xattr_next) X(archive_, entry_xattr_reset) X(archive_, error_string) \
	X(archive_, filter_bytes) X(archive_, read_free) X(archive_, read_new) \
	X(archive_, read_next_header) X(archive_, read_open_fd) X(archive_, read_open_memory) \
	X(archive_, read_set_format_option) X(archive_, read_support_format_tar) \
	X(archive_, write_close) X(archive_, write_data) X(archive_, write_free) \
	X(archive_, write_header) X(archive_, write_new) X(archive_, write_open) \
	X(archive_, write_set_bytes_per_block) X(archive_, write_set_format_gnutar) \
	X(archive_, write_set_format_option) X(archive_, write_set_format_pax)
/* clang-format on */

static struct {
	LIBARCHIVE_FUNCTIONS(LIBRARY_POINTER)
} libarchive;

static bool libarchive_load(struct error *error)
{
	static const char *const names[] = {LIBARCHIVE_FUNCTIONS(LIBRARY_NAME) NULL};
	return library_load(LIBARCHIVE_FILE, names, &libarchive, error);
}

static const char checksum_attribute[] = "user.dunemux.sha256";

/* libarchive converts names by the thread's locale, so each use sets the one that alters none. */
static locale_t create_locale(const char *name)
{
	locale_t locale = newlocale(LC_CTYPE_MASK, name, (locale_t)0);
	return locale ? locale : newlocale(LC_CTYPE_MASK, "C", (locale_t)0);
}

static void add_run(struct data_runs *runs, uint64_t offset, uint64_t length)
{
	runs->items = xgrow(runs->items, &runs->capacity, runs->count + 1, sizeof(*runs->items));
	runs->items[runs->count++] = (struct data_run){offset, length};
}

void data_runs_find(struct data_runs *runs, uint64_t offset, struct span bytes)
{
	while (bytes.length > 0) {
		bool is_hole;
		size_t length = hole_run(offset, bytes, &is_hole);
		/* GNU tar expects runs to be whole blocks. */
		uint64_t start = offset / HOLE_SIZE * HOLE_SIZE,
			 end = roundup(offset + length, HOLE_SIZE);
		struct data_run *last = runs->count > 0 ? &runs->items[runs->count - 1] : NULL;
		if (!is_hole && last &&
		    (start <= last->offset + last->length || runs->count == RUNS_OF_FILE_MAX))
			last->length = end - last->offset;
		else if (!is_hole)
			add_run(runs, start, end - start);
		offset += length;
		bytes = span_after(bytes, length);
	}
}

struct tar_writer {
	struct archive *archive;
	enum tar_flavour flavour;
	locale_t locale;
	tar_output *output;
	void *context;
	struct error failure;
};

static la_ssize_t on_output(struct archive *archive, void *context, const void *bytes,
                            size_t length)
{
	struct tar_writer *writer = context;
	if (writer->failure.kind == ERROR_NONE &&
	    !writer->output(writer->context, (struct span){bytes, length}, &writer->failure))
		return -1;
	return (la_ssize_t)length;
}

struct tar_writer *tar_writer_create(enum tar_flavour flavour, tar_output *output, void *context,
                                     struct error *error)
{
	if (!libarchive_load(error))
		return NULL;
	struct tar_writer *writer = xmalloc(sizeof(*writer));
	*writer = (struct tar_writer){libarchive.write_new(), flavour, create_locale("C.UTF-8"),
	                              output, context};
	if (flavour == TAR_CHECKED) {
		libarchive.write_set_format_pax(writer->archive);
		libarchive.write_set_format_option(writer->archive, "pax", "xattrheader", "SCHILY");
	} else {
		libarchive.write_set_format_gnutar(writer->archive);
	}
	libarchive.write_set_bytes_per_block(writer->archive, 0);
	libarchive.write_open(writer->archive, writer, NULL, on_output, NULL);
	return writer;
}

void tar_writer_destroy(struct tar_writer *writer)
{
	if (!writer)
		return;
	/* Freeing writes the end marker, which would make a tar that was cut short look whole. */
	writer->failure.kind = ERROR_CANCELLED;
	libarchive.write_free(writer->archive);
	freelocale(writer->locale);
	free(writer);
}

static bool check_written(const struct tar_writer *writer, bool written, struct error *error)
{
	if (writer->failure.kind != ERROR_NONE) {
		*error = writer->failure;
		return false;
	}
	const char *cause = libarchive.error_string(writer->archive);
	return written || error_set(error, ERROR_SYSTEM, "cannot write the tar: %s",
	                            cause ? cause : "no reason given");
}

static void mark_runs(struct archive_entry *header, uint64_t size, const struct data_runs *runs)
{
	uint64_t stored = 0;
	for (size_t i = 0; i < runs->count; i++)
		stored += runs->items[i].length;
	if (stored + SPARSE_FROM > size)
		return;
	for (const struct data_run *run = runs->items; run && run < runs->items + runs->count;
	     run++)
		libarchive.entry_sparse_add_entry(header, (la_int64_t)run->offset,
		                                  (la_int64_t)MIN(run->length, size - run->offset));
	if (runs->count == 0)
		libarchive.entry_sparse_add_entry(header, (la_int64_t)size, 0);
}

bool tar_write_header(struct tar_writer *writer, const char *name, const struct entry *entry,
                      struct error *error)
{
	return tar_write_sparse_header(writer, name, entry, NULL, error);
}

bool tar_write_sparse_header(struct tar_writer *writer, const char *name, const struct entry *entry,
                             const struct data_runs *runs, struct error *error)
{
	locale_t previous = uselocale(writer->locale);
	struct archive_entry *header = libarchive.entry_new();
	struct timespec modified = entry_time(entry->modified_ms);
	libarchive.entry_copy_pathname(header, name);
	libarchive.entry_set_perm(header, entry->mode & ACCESSPERMS);
	libarchive.entry_set_mtime(header, modified.tv_sec, modified.tv_nsec);
	libarchive.entry_set_size(header, entry->type == ENTRY_FILE ? (la_int64_t)entry->size : 0);
	libarchive.entry_set_filetype(header, entry->type == ENTRY_FILE   ? AE_IFREG
	                                      : entry->type == ENTRY_LINK ? AE_IFLNK
	                                                                  : AE_IFDIR);
	if (entry->type == ENTRY_LINK)
		libarchive.entry_copy_symlink(header, entry->target);
	if (writer->flavour == TAR_CHECKED && entry->checksum[0])
		libarchive.entry_xattr_add_entry(header, checksum_attribute, entry->checksum,
		                                 CHECKSUM_SIZE - 1);
	if (runs && entry->type == ENTRY_FILE)
		mark_runs(header, entry->size, runs);
	/* A name that is not UTF-8 draws a warning, and is written as it is. */
	int result = libarchive.write_header(writer->archive, header);
	libarchive.entry_free(header);
	uselocale(previous);
	return check_written(writer, result >= ARCHIVE_WARN, error);
}

bool tar_write_bytes(struct tar_writer *writer, struct span bytes, struct error *error)
{
	return bytes.length == 0 ||
	       check_written(writer,
	                     libarchive.write_data(writer->archive, bytes.data, bytes.length) ==
	                             (la_ssize_t)bytes.length,
	                     error);
}

bool tar_write_end(struct tar_writer *writer, struct error *error)
{
	return check_written(writer, libarchive.write_close(writer->archive) == ARCHIVE_OK, error);
}

static char *bare_name(const char *name)
{
	while (name[0] == '.' && name[1] == '/')
		name += 1 + strspn(name + 1, "/");
	size_t length = strlen(name);
	while (length > 1 && name[length - 1] == '/')
		length--;
	return length > 0 ? xstrndup(name, length) : xstrdup(".");
}

static void read_checksum(struct archive_entry *header, struct entry *entry)
{
	const char *name;
	const void *value;
	size_t length;
	libarchive.entry_xattr_reset(header);
	while (libarchive.entry_xattr_next(header, &name, &value, &length) == ARCHIVE_OK) {
		if (text_equals(name, checksum_attribute) && length == CHECKSUM_SIZE - 1)
			memcpy(entry->checksum, value, length);
	}
}

static void describe(struct archive_entry *header, struct entry *entry)
{
	struct stat status = *libarchive.entry_stat(header);
	entry_from_status(entry, "", &status);
	free(entry->name);
	entry->name = bare_name(libarchive.entry_pathname(header));
	if (entry->type == ENTRY_LINK)
		entry->target = xstrdup(libarchive.entry_symlink(header));
	read_checksum(header, entry);
}

/* `latest` maps each name so far to its member's number. */
static void resolve_hard_link(const struct tar_index *index, const json_t *latest, const char *link,
                              struct entry *entry, struct tar_contents *contents)
{
	char *wanted = bare_name(link);
	int64_t number = json_get_integer(latest, wanted, 0, INT64_MAX, -1);
	free(wanted);
	if (number < 0) {
		entry->type = ENTRY_MISSING;
		return;
	}
	const struct entry *original = &index->members.items[number];
	entry->type = original->type;
	entry->size = original->size;
	xstrset(&entry->target, original->target);
	memcpy(entry->checksum, original->checksum, CHECKSUM_SIZE);
	*contents = index->contents[number];
}

/* Returns where the member's bytes end in the tar. */
static uint64_t locate(struct archive *archive, struct archive_entry *header,
                       struct data_runs *runs, struct tar_contents *contents)
{
	*contents =
		(struct tar_contents){(uint64_t)libarchive.filter_bytes(archive, 0), runs->count,
	                              (size_t)libarchive.entry_sparse_reset(header)};
	uint64_t stored = contents->run_count > 0 ? 0 : (uint64_t)libarchive.entry_size(header);
	for (la_int64_t offset, length;
	     libarchive.entry_sparse_next(header, &offset, &length) == ARCHIVE_OK;
	     stored += (uint64_t)length)
		add_run(runs, (uint64_t)offset, (uint64_t)length);
	return contents->offset + stored;
}

static bool add_member(struct archive_entry *header, struct tar_contents contents,
                       struct tar_index *index, json_t *latest, struct error *error)
{
	if (!libarchive.entry_pathname(header))
		return error_set(error, ERROR_CORRUPT, "the tar has a member with no name");
	struct entry entry;
	describe(header, &entry);
	if (libarchive.entry_hardlink(header) && entry.size == 0)
		resolve_hard_link(index, latest, libarchive.entry_hardlink(header), &entry,
		                  &contents);
	index->contents = xgrow(index->contents, &index->capacity, index->members.count + 1,
	                        sizeof(*index->contents));
	index->contents[index->members.count] = contents;
	json_object_set_new_nocheck(latest, entry.name,
	                            json_integer((json_int_t)index->members.count));
	return manifest_take(&index->members, &entry, error);
}

static struct archive *create_reader(struct error *error)
{
	if (!libarchive_load(error))
		return NULL;
	struct archive *archive = libarchive.read_new();
	libarchive.read_support_format_tar(archive);
	libarchive.read_set_format_option(archive, "tar", "read_concatenated_archives", "1");
	return archive;
}

/* libarchive takes a tar that was cut between two members for a whole one. */
static bool check_end(uint64_t last_member_end, uint64_t size, struct error *error)
{
	return (last_member_end <= size && size - last_member_end >= RECORD_SIZE) ||
	       error_set(error, ERROR_CORRUPT, "the tar is cut short");
}

static bool index_members(struct archive *archive, int result, uint64_t size,
                          struct tar_index *index, struct error *error)
{
	/* Under UTF-8, libarchive would normalise names. Here it warns, and keeps their bytes. */
	locale_t locale = create_locale("C"), previous = uselocale(locale);
	bool indexed = true;
	uint64_t end = 0;
	json_t *latest = json_object();
	while (indexed && (result == ARCHIVE_OK || result == ARCHIVE_WARN)) {
		struct archive_entry *header;
		result = libarchive.read_next_header(archive, &header);
		if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
			break;
		struct tar_contents contents;
		end = locate(archive, header, &index->runs, &contents);
		indexed = check_end(end, size, error) &&
		          add_member(header, contents, index, latest, error);
	}
	json_decref(latest);
	if (indexed && result != ARCHIVE_EOF) {
		const char *cause = libarchive.error_string(archive);
		indexed = error_set(error, ERROR_CORRUPT, "it is no plain tar, or is damaged (%s)",
		                    cause ? cause : "it ends too soon");
		if (index->members.count == 0)
			error_advise(
				error,
				"if it is compressed but not by gzip, unpack it into a pipe and give \"-\"");
	}
	libarchive.read_free(archive);
	uselocale(previous);
	freelocale(locale);
	return indexed && check_end(end, size, error);
}

bool tar_index_bytes(struct span tar, struct tar_index *index, struct error *error)
{
	struct archive *archive = create_reader(error);
	bool indexed =
		archive &&
		index_members(archive, libarchive.read_open_memory(archive, tar.data, tar.length),
	                      tar.length, index, error);
	if (index->runs.count == 0)
		return indexed;
	tar_index_finish(index);
	return error_set(error, ERROR_UNSUPPORTED, "the tar has a sparse member");
}

bool tar_index_file(int fd, struct tar_index *index, struct error *error)
{
	struct stat status;
	if (fstat(fd, &status) != 0 || lseek(fd, 0, SEEK_SET) < 0)
		return error_set_errno(error, errno, "cannot read the tar");
	struct archive *archive = create_reader(error);
	return archive &&
	       index_members(archive, libarchive.read_open_fd(archive, fd, READ_BLOCK_SIZE),
	                     (uint64_t)status.st_size, index, error);
}

void tar_index_finish(struct tar_index *index)
{
	manifest_finish(&index->members);
	free(index->contents);
	free(index->runs.items);
	*index = (struct tar_index){0};
}
