#include "local/tools/search.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/text.h"
#include "local/system/path_set.h"
#include "local/tools/credentials.h"

/* In the home. Cargo and Go keep tokens and caches beside their programs, so only parts are here.
 */
static const char *const usual_places[] = {
	".nvm",
	".volta",
	".fnm",
	".local/share/fnm",
	".bun/bin",
	".deno/bin",
	".local/share/pnpm",
	".pyenv",
	".local/share/uv/python",
	".local/share/uv/tools",
	".local/pipx",
	".local/share/pipx",
	".rustup",
	".cargo/bin",
	".cargo/env",
	"go/bin",
	"sdk",
	"miniconda3",
	"miniforge3",
	"mambaforge",
	"anaconda3",
	"micromamba",
	".asdf",
	".local/share/mise",
	".config/mise",
	".tool-versions",
	".rbenv",
	".sdkman",
	".local/bin",
	".local/lib",
	"bin",
	".bashrc",
	".bash_aliases",
	".bash_profile",
	".profile",
	".inputrc",
	".zshrc",
	".zshenv",
	".zprofile",
	".oh-my-zsh",
	".p10k.zsh",
	".config/zsh",
	".config/fish",
	".config/starship.toml",
	".config/nvim",
	".local/share/nvim/lazy",
	".local/share/nvim/site",
	".local/share/nvim/mason",
	".vimrc",
	".vim",
	".config/helix",
	".emacs",
	".emacs.d",
	".config/emacs",
	".nanorc",
};

/* `guarded` are the paths that nothing proposed may hold. */
static void propose(struct found_tools *found, const char *path, const struct strv *guarded)
{
	char *real = realpath(path, NULL);
	if (real && !path_set_beneath(guarded, real) && !path_set_above(&found->paths, path) &&
	    !path_set_above(&found->withheld, path))
		strv_push(credentials_in(path) ? &found->withheld : &found->paths, path);
	free(real);
}

static bool has(const char *folder, const char *name)
{
	char *path = path_join(folder, name);
	bool exists = access(path, F_OK) == 0;
	free(path);
	return exists;
}

/* What every sandbox has, what cannot run in one, and what belongs to one project. */
static bool is_passed_over(const char *entry)
{
	static const char *const patterns[] = {"/bin",       "/sbin",           "/usr/*bin",
	                                       "/usr/games", "/usr/local/*bin", "/usr/local/games",
	                                       "/snap",      "/mnt/?",          "/run"};
	for (size_t i = 0; i < COUNT_OF(patterns); i++)
		if (fnmatch(patterns[i], entry, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
			return true;
	return strstr(entry, "/node_modules/");
}

/* Programs in PREFIX/bin need the rest of PREFIX, if that is an installation. */
static void propose_search_entry(struct found_tools *found, const char *entry,
                                 const struct strv *guarded)
{
	char *real = path_resolve_partly(entry), *prefix = path_dirname(entry);
	/* A virtualenv belongs to one project. */
	bool wanted = !is_passed_over(real) && !has(prefix, "pyvenv.cfg") &&
	              !path_set_above(&found->paths, entry);
	bool is_installation = has(prefix, "lib") || has(prefix, "libexec");
	if (wanted)
		propose(found,
		        is_installation && !path_within(real, "/usr") &&
		                        !path_set_beneath(guarded, prefix)
		                ? prefix
		                : entry,
		        guarded);
	free(prefix);
	free(real);
}

void tools_search(struct found_tools *found)
{
	*found = (struct found_tools){0};
	struct strv guarded = {0};
	char *home = path_absolute("~");
	for (enum user_directory which = USER_CONFIG; which <= USER_DATA; which++) {
		char *own = path_user_directory(which), *real = path_resolve_partly(own);
		strv_push(&guarded, real);
		free(real);
		free(own);
	}
	char *real_home = path_resolve_partly(home);
	strv_pushf(&guarded, "%s/.local/share", real_home);
	strv_pushf(&guarded, "%s/.local/share", home);
	free(real_home);

	for (size_t i = 0; i < COUNT_OF(usual_places); i++) {
		char *path = path_join(home, usual_places[i]);
		propose(found, path, &guarded);
		free(path);
	}
	char *search_path = xstrdup(getenv("PATH"));
	for (char *rest = search_path, *entry; (entry = strsep(&rest, ":"));) {
		char *clean = entry[0] == '/' ? path_absolute(entry) : NULL;
		if (clean)
			propose_search_entry(found, clean, &guarded);
		free(clean);
	}
	path_set_reduce(&found->paths);

	const char *shell = getenv("SHELL");
	if (shell && shell[0] == '/' && !text_equals(strrchr(shell, '/'), "/bash") &&
	    access(shell, X_OK) == 0)
		found->shell = xstrdup(shell);
	free(search_path);
	free(home);
	strv_finish(&guarded);
}

void found_tools_finish(struct found_tools *found)
{
	strv_finish(&found->paths);
	strv_finish(&found->withheld);
	free(found->shell);
}
