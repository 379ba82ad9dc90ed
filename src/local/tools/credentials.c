#include "local/tools/credentials.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "local/system/path_set.h"

enum {
	TEXT_LIMIT = 256 * 1024,
	ENTRY_LIMIT = 500,
	SHORTEST_SECRET = 8,
};

bool credentials_by_name(const char *path)
{
	static const char *const patterns[] = {
		"*/.ssh",
		"*/.gnupg",
		"*/.aws",
		"*/.azure",
		"*/.kube",
		"*/.docker",
		"*/.password-store",
		"*/.netrc",
		"*/.npmrc",
		"*/.pypirc",
		"*/.pgpass",
		"*/.git-credentials",
		"*/.env",
		"*/credentials",
		"*/credentials.toml",
		"*/*credentials.json",
		"*/auth.json",
		"*/.config/gh",
		"*/.config/gcloud",
		"*/github-copilot",
		"*/keyrings",
		"*/.*_history",
		"*/fish_history",
		"*/id_rsa",
		"*/id_ecdsa",
		"*/id_ed25519",
		"*/.authinfo*",
		"*/.secret*",
	};
	for (size_t i = 0; i < COUNT_OF(patterns); i++)
		if (fnmatch(patterns[i], path, FNM_LEADING_DIR) == 0)
			return true;
	return false;
}

/* `rest` follows a word such as TOKEN. A path, or a value that a command fetches, is no secret. */
static bool gives_secret(const char *rest)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+";
	rest += strspn(rest, letters);
	size_t gap = strspn(rest, " \t=:\"'"), length = strcspn(rest + gap, " \t\r\n\"'$`(");
	const char *value = rest + gap;
	bool is_assigned = strcspn(rest, "=:\"'") < gap || strcspn(value, "0123456789") < length;
	return gap > 0 && is_assigned && length >= SHORTEST_SECRET && !strchr("/~.", *value) &&
	       value[length] != '(';
}

static bool has_password_in_url(const char *text)
{
	for (const char *at = text; (at = strstr(at, "://")); at++) {
		size_t length = strcspn(at + 3, "@/$ \t\n\"'");
		if (at[3 + length] == '@' && memchr(at + 3, ':', length))
			return true;
	}
	return false;
}

static bool sets_secret(const char *text)
{
	static const char *const words[] = {"token",  "secret", "password",
	                                    "passwd", "_key",   "apikey"};
	for (size_t i = 0; i < COUNT_OF(words); i++)
		for (const char *at = text; (at = strcasestr(at, words[i])); at++)
			if (!isalpha((unsigned char)at[strlen(words[i])]) && gives_secret(at))
				return true;
	return strstr(text, "PRIVATE KEY-----") || has_password_in_url(text);
}

static bool file_holds_credentials(const char *path)
{
	struct buffer text = {0};
	struct stat status;
	bool holds = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	             file_read(path, TEXT_LIMIT, &text, &(struct error){0}) &&
	             sets_secret(buffer_text(&text));
	buffer_finish(&text);
	return holds;
}

bool credentials_in(const char *path)
{
	char *real = path_resolve_partly(path);
	bool found = credentials_by_name(path) || credentials_by_name(real) ||
	             file_holds_credentials(real);
	/* All of a config is the user's writing. Of an installed tool only the dotfiles at its top
	 * are. */
	bool is_config = strstr(path, "/.config/");
	struct strv entries = {0};
	path_list_entries(real, false, ENTRY_LIMIT, &entries);
	for (size_t i = 0; !found && i < entries.count; i++) {
		const char *entry = entries.items[i], *name = strrchr(entry, '/') + 1;
		bool is_settings = name[0] == '.' && fnmatch("*rc", name, 0) == 0;
		/* nvm ships an .npmrc, so what is in one decides. */
		found = is_settings ? file_holds_credentials(entry)
		                    : credentials_by_name(entry) ||
		                              (is_config && file_holds_credentials(entry));
		if (is_config && strcmp(name, ".git") != 0)
			path_list_entries(entry, false, ENTRY_LIMIT, &entries);
	}
	strv_finish(&entries);
	free(real);
	return found;
}
