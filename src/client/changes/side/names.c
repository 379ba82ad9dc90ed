#include "client/changes/side/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "tree/manifest.h"
#include "tree/name.h"

/* HFS+ passes over these when it compares names. */
static bool is_invisible(uint32_t codepoint)
{
	return (codepoint >= 0x200c && codepoint <= 0x200f) ||
	       (codepoint >= 0x202a && codepoint <= 0x202e) ||
	       (codepoint >= 0x206a && codepoint <= 0x206f) || codepoint == 0xfeff;
}

/* NTFS drops dots and spaces at the end, names a stream after a colon, and has short names. */
static bool part_may_be_git(struct span part)
{
	char plain[sizeof("git~1")] = "";
	size_t length = 0;
	while (part.length > 0 && part.data[0] != ':') {
		uint32_t codepoint;
		part = span_after(part, utf8_decode(part, &codepoint));
		bool is_whole = strcmp(plain, ".git") == 0 || strcmp(plain, "git~1") == 0;
		if (is_invisible(codepoint) || (is_whole && (codepoint == '.' || codepoint == ' ')))
			continue;
		if (length == sizeof(plain) - 1 || codepoint > 0x7f)
			return false;
		plain[length++] = (char)tolower((int)codepoint);
	}
	return strcmp(plain, ".git") == 0 || strcmp(plain, "git~1") == 0;
}

bool name_may_be_git(const char *path)
{
	for (size_t length;; path += length + 1) {
		length = strcspn(path, "/\\");
		if (part_may_be_git((struct span){path, length}))
			return true;
		if (!path[length])
			return false;
	}
}

bool name_is_plumbing(const char *path)
{
	const char *last = name_last_part(path);
	return strcmp(last, ".git") == 0 || span_starts_with(span_of(last), TEMPORARY_PREFIX);
}

/* A folder stands for all that it holds. `HEAD` is what makes git take a folder for its own. */
static const char *const run_unasked[] = {
	/* shells and version managers */
	".envrc",
	".autoenv*",
	"mise.toml",
	".mise*",
	".dunemux",
	/* editors and coding agents */
	".vscode",
	"*.code-workspace",
	".idea",
	".zed",
	".devcontainer*",
	".exrc",
	".nvim*",
	".lvimrc",
	".dir-locals*.el",
	".claude",
	".codex",
	".cursor",
	".gemini",
	".mcp.json",
	"opencode.json*",
	/* git */
	".githooks",
	".husky",
	".pre-commit-config.y*ml",
	"lefthook*",
	".lefthook*",
	".gitmodules",
	".gitattributes",
	"HEAD",
	/* package managers */
	".cargo",
	".npmrc",
	".yarnrc*",
	".pnpmfile.cjs",
	/* CI */
	".github/workflows",
	".github/actions",
	".gitlab-ci.yml",
	".circleci",
	".buildkite",
	".forgejo",
	".gitea",
	".travis.yml",
	".woodpecker*",
	"Jenkinsfile",
	"azure-pipelines.yml",
};

bool name_runs_unasked(const char *path, const char *hooks)
{
	const int flags = FNM_PATHNAME | FNM_LEADING_DIR | FNM_CASEFOLD;
	if (hooks && (strcasecmp(path, hooks) == 0 || name_is_below(path, hooks) ||
	              name_is_below(hooks, path)))
		return true;
	for (const char *rest = path; *rest; rest += strcspn(rest, "/"), rest += *rest == '/') {
		for (size_t i = 0; i < COUNT_OF(run_unasked); i++) {
			if (fnmatch(run_unasked[i], rest, flags) == 0)
				return true;
		}
	}
	/* As a link, it would bring workflows from a folder of any name. */
	return strcasecmp(path, ".github") == 0;
}
