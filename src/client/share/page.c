#include "client/share/page.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/paths.h"
#include "loop/data_dir.h"
#include "server/exchange.h"

enum {
	FILE_LIMIT = 4 * 1024 * 1024
};

static const char policy[] =
	"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

static const char without_page[] =
	"This dunemux was built without its browser viewer, which needs npm.\n"
	"The link still opens in a terminal: dunemux attach LINK\n";

struct page_file {
	char *name;
	const char *type;
	struct buffer contents;
};

struct page {
	struct page_file *files;
	size_t count, capacity;
};

static const char *content_type(const char *name)
{
	static const char *const types[][2] = {
		{".html", "text/html; charset=utf-8"},
		{".css", "text/css; charset=utf-8"},
		{".js", "text/javascript; charset=utf-8"},
		{".svg", "image/svg+xml"},
	};
	const char *ending = strrchr(name, '.');
	for (size_t i = 0; ending && i < COUNT_OF(types); i++) {
		if (strcmp(ending, types[i][0]) == 0)
			return types[i][1];
	}
	return NULL;
}

static void add_file(struct page *page, const char *folder, const char *name)
{
	struct page_file file = {.type = content_type(name)};
	char *path = path_join(folder, name);
	struct error ignored;
	if (file.type && file_read(path, FILE_LIMIT, &file.contents, &ignored)) {
		file.name = xstrdup(name);
		page->files = xgrow(page->files, &page->capacity, page->count + 1, sizeof(file));
		page->files[page->count++] = file;
	} else {
		buffer_finish(&file.contents);
	}
	free(path);
}

static const struct page_file *find_file(const struct page *page, const char *name)
{
	for (size_t i = 0; i < page->count; i++) {
		if (strcmp(page->files[i].name, name) == 0)
			return &page->files[i];
	}
	return NULL;
}

struct page *page_load(void)
{
	struct page *page = xcalloc(1, sizeof(*page));
	char *folder = data_dir_find("web", "ui/web");
	DIR *entries = folder ? opendir(folder) : NULL;
	if (entries) {
		for (const struct dirent *entry; (entry = readdir(entries));)
			add_file(page, folder, entry->d_name);
		closedir(entries);
	}
	free(folder);
	if (find_file(page, "viewer.js"))
		return page;
	page_destroy(page);
	return NULL;
}

void page_destroy(struct page *page)
{
	if (!page)
		return;
	for (size_t i = 0; i < page->count; i++) {
		free(page->files[i].name);
		buffer_finish(&page->files[i].contents);
	}
	free(page->files);
	free(page);
}

void page_serve(const struct page *page, struct exchange *exchange, const char *name)
{
	exchange_add_header(exchange, "content-security-policy", "%s", policy);
	exchange_add_header(exchange, "referrer-policy", "no-referrer");
	exchange_add_header(exchange, "x-content-type-options", "nosniff");
	const struct page_file *file = page ? find_file(page, name[0] ? name : "index.html") : NULL;
	if (file)
		exchange_reply(exchange, 200, file->type, buffer_span(&file->contents));
	else
		exchange_reply(exchange, 404, "text/plain",
		               span_of(page ? "404 Not Found" : without_page));
}
