#include "cli/arguments.h"

#include "base/text.h"
#include "base/units.h"

const struct flag global_flags[] = {
	{"endpoint", 'e', "NAME|URL", "the endpoint of targets that name none"},
	{"header-file", 0, "FILE", "\"Name: value\" lines to send to that endpoint"},
	{"ca-file", 0, "FILE", "a certificate authority to trust for that endpoint"},
	{"allow-http", 0, NULL, "let that endpoint's key go over plain http"},
	{"config", 0, "FILE", "read this config file"},
	{"debug", 0, "FILE", "log traffic to this file, with secrets masked"},
	{"help", 'h', NULL, "show help"},
	{"version", 'V', NULL, "show the version"},
	{0},
};

const struct flag listing_flags[] = {
	{"json", 0, NULL, "print JSON"},
	{0},
};

/* Habits from tmux, screen, docker and the shell, which no spelling distance would find. */
static const struct habit habits[] = {
	{"a", "attach"},
	{"attach-session", "attach"},
	{"capture-pane", "capture"},
	{"copy", "cp"},
	{"create", "new"},
	{"delete", "rm"},
	{"kill-session", "kill"},
	{"list", "ls"},
	{"list-sessions", "ls"},
	{"new-session", "new"},
	{"remove", "rm"},
	{"rename-session", "rename"},
	{"run", "exec"},
	{"send-keys", "send"},
	{"shell", "attach"},
	{"ssh", "attach"},
	{"start", "new"},
	{"version", "--version"},
	{0},
};

/* For the habit of kill(1): "-9" or "-TERM". Returns whether `word` is that. */
static bool advise_on_signal(const struct command *command, const char *word, struct error *error)
{
	bool signals = text_equals(command->name, "kill") || text_equals(command->name, "signal");
	if (!signals || word[0] != '-' || parse_signal(word + 1) == 0)
		return false;
	error_advise(error, "to send that signal: dunemux signal TARGET %s", word + 1);
	return true;
}

static void advise_on_flag(const struct arguments *arguments, const char *flag, struct error *error)
{
	const struct command *command = arguments->command;
	bool names_target = arguments->operand_count == 0 &&
	                    (text_equals(flag, "-t") || text_equals(flag, "-s"));
	if (!command)
		error_advise(error, "a command's own flags go after its name; see: dunemux --help");
	else if (advise_on_signal(command, flag, error))
		return;
	else if (command->takes_argv && text_equals(flag, "-it"))
		error_advise(error, "for a program with a terminal: dunemux new SANDBOX -- ARGV");
	else if (command->operands && names_target)
		error_advise(error, "it needs no flag for a name: dunemux %s %s", command->name,
		             command->operands);
	else if (command->takes_argv)
		error_advise(error, "put -- before a program and its flags; see: dunemux %s --help",
		             command->name);
}

static void advise_on_extra_operand(const struct arguments *arguments, struct error *error)
{
	const struct command *command = arguments->command;
	if (command->takes_argv)
		error_advise(error, "to run it, put -- before it: dunemux %s %s -- %s",
		             command->name, arguments->operands[0],
		             arguments->operands[command->max_operands]);
	for (size_t i = 0; i < arguments->operand_count; i++)
		advise_on_signal(command, arguments->operands[i], error);
}

struct grammar cli_grammar(const struct command *const *table)
{
	return (struct grammar){
		table,          global_flags,           "dunemux ", "--help", habits,
		advise_on_flag, advise_on_extra_operand};
}

bool arguments_want_remote_status(const struct arguments *arguments)
{
	const struct command *command = arguments->command;
	return command &&
	       (command->remote_status || (command->remote_status_flag &&
	                                   arguments_has(arguments, command->remote_status_flag)));
}
