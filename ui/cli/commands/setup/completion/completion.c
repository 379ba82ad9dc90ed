#include "base/text.h"
#include "cli/commands/setup/completion/candidates.h"
#include "cli/output.h"

/* Each hands the words so far back to us, and falls back on file names. */
/* clang-format off */
static const struct {
	const char *shell, *script;
} scripts[] = {
	{"bash",
	 "_dunemux() {\n"
	 "  local line=${COMP_LINE:0:COMP_POINT} words word last=$2 format=%s\n"
	 "  # Not COMP_WORDS, which breaks words at : and @. Without -r, read unquotes them.\n"
	 "  if [[ $line == *\\ [\\\"\\']\"$last\" ]]; then\n"
	 "    read -a words <<<\"${line%?\"$last\"}\"\n"
	 "    words+=(\"$last\")\n"
	 "  else\n"
	 "    read -a words <<<\"${line}_\"\n"
	 "    read last <<<\"$2\"\n"
	 "    words[-1]=${words[-1]%_} format=%q\n"
	 "  fi\n"
	 "  COMPREPLY=()\n"
	 "  while IFS= read -r word; do\n"
	 "    [[ $word == *[:/] ]] && compopt -o nospace\n"
	 "    # Inside quotes these would end them, or be expanded.\n"
	 "    [[ $format == %s && $word == *[\\\"\\'\\$\\`\\\\\\!]* ]] && continue\n"
	 "    COMPREPLY+=(\"$(printf $format \"${word#\"${words[-1]%\"$last\"}\"}\")\")\n"
	 "  done < <(dunemux completion bash -- \"${words[@]:1}\" 2>/dev/null)\n"
	 "}\n"
	 "complete -o default -F _dunemux dunemux\n"},
	{"zsh",
	 "#compdef dunemux\n"
	 "_dunemux() {\n"
	 "  local -a found\n"
	 "  found=(\"${(@Q)words[2,CURRENT-1]}\" \"${(Q)PREFIX}\")\n"
	 "  found=(${(f)\"$(dunemux completion zsh -- \"${found[@]}\" 2>/dev/null)\"})\n"
	 "  (($#found)) || { _files; return }\n"
	 "  compadd -S '' -- ${(M)found:#*[:/]}\n"
	 "  compadd -- ${found:#*[:/]}\n"
	 "}\n"
	 "if [[ $funcstack[1] == _dunemux ]]; then _dunemux; else compdef _dunemux dunemux; fi\n"},
	{"fish",
	 "function __dunemux_complete\n"
	 "  set -l last (commandline -ct | string unescape)\n"
	 "  set -g __dunemux_found (dunemux completion fish -- (commandline -opc)[2..] \"$last\" 2>/dev/null)\n"
	 "  set -q __dunemux_found[1]\n"
	 "end\n"
	 "complete -c dunemux -f -n __dunemux_complete -a '$__dunemux_found'\n"},
};
/* clang-format on */

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	for (size_t i = 0; i < COUNT_OF(scripts); i++) {
		if (!text_equals(scripts[i].shell, arguments->operands[0]))
			continue;
		if (arguments->argv)
			candidates_print(invocation, arguments->argv);
		else
			fputs(scripts[i].script, stdout);
		return true;
	}
	error_set(error, ERROR_USAGE, "there is no completion for \"%s\"", arguments->operands[0]);
	return error_advise(error, "use one of: bash, zsh, fish");
}

const struct command command_completion = {
	.name = "completion",
	.operands = "bash|zsh|fish",
	.summary = "Print a script that makes Tab complete these commands",
	.details =
		"Installing dunemux installs these. Otherwise, in the start-up file of the shell:\n"
		"\n"
		"  source <(dunemux completion bash)\n"
		"  source <(dunemux completion zsh)\n"
		"  dunemux completion fish | source\n",
	.min_operands = 1,
	.max_operands = 1,
	.takes_argv = true,
	.no_endpoint = true,
	.run = run,
};
